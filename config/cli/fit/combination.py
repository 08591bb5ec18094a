from typing import Any

import click

from config.cli.fit import fit_options, run_fit, show_fit
from config.cli.trials import read_options
from relylab import fits


@click.command()
@click.option(
    "--by", multiple=True, metavar="COLUMN", help="Split by this, in place of the condition."
)
@click.option(
    "--calibration",
    type=click.Choice(["shrunk", "pooled", "own"]),
    help="Whose trials calibrate the ideal combiner: each person's, shrunk towards their "
    "condition's; the condition's; or each person's own alone.  [default: shrunk]",
)
@click.option(
    "--rival-accuracy",
    type=float,
    help="Also find the AUROC that makes an AI of this accuracy the better partner.",
)
@click.option("--person-accuracy", type=float, help="For a what-if: from 0 to 1.")
@click.option("--person-auroc", type=float, help="For a what-if: 0.5 is no insight.")
@click.option("--ai-accuracy", type=float, help="For a what-if.")
@click.option("--ai-auroc", type=float, help="For a what-if.")
@click.option("--covariance", type=float, help="For a what-if: of their being right.  [default: 0]")
@fit_options
def combination(**options: Any) -> None:
    """How well a person and an AI could do together, and how far people fall short.

    FILE holds trials, with truth, initial, initial_confidence, advice and advice_confidence. Or
    it holds summaries, a row for each pair, with person_accuracy, person_auroc, ai_accuracy and
    ai_auroc, and perhaps observed and covariance. With no file, give those four as options.
    """
    if options["file"] or options["slug"]:
        run_fit("combination", **options)
    else:
        output = {name: options.pop(name) for name in ("report", "figures", "as_json")}
        show_fit(fits.fit("combination", **read_options(options)), **output)
