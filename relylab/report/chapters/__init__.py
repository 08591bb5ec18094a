"""Each module has `parts(findings)`, which yields nothing for a table that lacks its columns."""
