"""The errors of Psych-DS 1.5, written from its rules. This is not the official validator."""

import csv
import io
import json
import re

DATA_FILE = re.compile(r"([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv")
KEYWORDS = {"study", "site", "subject", "session", "task", "condition", "trial", "stimulus"}
KEYWORDS |= {"description"}


def errors_in(folder):
    if not (folder / "dataset_description.json").is_file():
        return {"no description"}
    about = json.loads((folder / "dataset_description.json").read_text(encoding="utf-8"))
    if not {"@context", "@type", "name", "description", "variableMeasured"} <= about.keys():
        return {"missing key"}
    variables = {variable["name"] for variable in about["variableMeasured"]}
    files = list(folder.glob("data/**/*.csv"))
    columns, errors = set(), set()
    for path in files:
        # The official validator evens out line endings before it parses, also within cells.
        header, *rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8")), strict=True)
        ids = [row[header.index("row_id")] for row in rows] if "row_id" in header else []
        columns |= set(header)
        errors |= _broken(
            bad_file_name=not DATA_FILE.fullmatch(path.name),
            unofficial_keyword=set(re.findall(r"([a-z]+)-", path.name)) - KEYWORDS,
            repeated_header=len(set(header)) < len(header),
            ragged_rows=any(len(row) != len(header) for row in rows),
            repeated_row_id=len(set(ids)) < len(ids),
        )
    return errors | _broken(
        wrong_type=(about["@context"], about["@type"]) != ("https://schema.org/", "Dataset"),
        no_data=not files,
        undescribed_column=columns - variables,
        variable_in_no_file=variables - columns,
    )


def _broken(**rules):
    return {name.replace("_", " ") for name, broken in rules.items() if broken}
