"""How a trial export names the columns that are outcomes or moderators. See docs/outcomes.md."""

OUTCOME = "outcome."
MODERATOR = "moderator."
ASKED = "asked."
PER = ":"  # as in `outcome.after.trust:display`, a score for each level of `display`
