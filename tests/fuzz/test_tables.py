"""Damaged tables, through `bank import`, the admin's review of an upload, and `analyze`."""

import json

from django.db import transaction

from stimuli.review import reviewed
from tests.fuzz.files import TABLE_FORMATS, odd_file, odd_zip

BANKS = [
    [
        ["id", "topic", "question", "A", "B", "answer", "ai_answer", "ai_confidence", "note"],
        *(
            [f"q{n}", "sums", f"{n} + 1?", n + 1, n + 2, "A", "AB"[n % 2], 0.7, "x"]
            for n in range(3)
        ),
    ],
    [
        ["question", "options", "answer", "ai_answer", "ai_confidence", "explanation"],
        *(
            [f"Is {n} odd?", "['no', 'yes']", ["no", "yes"][n % 2], "no", "80%", "So"]
            for n in range(3)
        ),
    ],
    [["question", "answer", "ai_answer"], *([f"{n} / 2?", n / 2, n] for n in range(3))],
]
PLACE = ["participant", "condition", "trial", "item"]
TRIALS = [
    [
        [*PLACE, "truth", "initial", "advice", "final", "advice_confidence", "final_confidence"],
        *(
            [
                f"p{p}",
                "ab"[p % 2],
                t,
                f"q{t}",
                "A",
                "AB"[t % 2],
                "AB"[p > 1],
                "AB"[p == t],
                0.8,
                0.3 * t,
            ]
            for p in range(4)
            for t in (1, 2, 3)
        ),
    ],
    [
        [*PLACE, "answer_type", "truth", "initial", "advice", "final", "requested", "timed_out"],
        *(
            [f"p{p}", "a", t, f"q{t}", "number", 10 * t, 7 + p, 11 * t, 9 * t + p, t % 2, 0]
            for p in range(3)
            for t in (1, 2)
        ),
    ],
    [
        [*PLACE, "phase", "objects_right", "solved", "seconds", "requests", "solo_seconds"],
        *(
            [f"p{p}", "ab"[p % 2], t, f"q{t}", phase, 6 - p, int(p == 0), 30 + t, t % 2, 20]
            for p in range(4)
            for t, phase in enumerate(["before", "during", "after"])
        ),
    ],
]


def odd_files(campaign, count, folder, tables, formats):
    for number, rng in enumerate(campaign.cases(count)):
        ending, content = odd_file(rng, rng.choice(tables), formats)
        (file := folder / f"{number}.{ending}").write_bytes(content)
        yield file


def succeeded(result):
    assert result.exit_code == 0 or "Error: " in result.stderr
    return result.exit_code == 0


def test_banks(campaign, cli, tmp_path):
    for file in odd_files(campaign, 60, tmp_path, BANKS, [*TABLE_FORMATS, odd_zip, odd_zip]):
        with campaign.trying(str(file)):
            if imported := succeeded(cli("bank", "import", file, "--name", "fuzzed")):
                assert json.loads(cli("bank", "show", "fuzzed", "--json").stdout)["items"]
            if file.suffix == ".zip":
                with reviewed(file, {}) as review:
                    review.first_items()  # which draws thumbnails
            campaign.count(accepted=imported)
            transaction.set_rollback(True)
    campaign.conclude()


def test_trial_tables(campaign, cli, tmp_path):
    for number, file in enumerate(odd_files(campaign, 20, tmp_path, TRIALS, TABLE_FORMATS)):
        with campaign.trying(str(file)):
            campaign.count(accepted=succeeded(cli("analyze", file, *["--json"] * (number % 2))))
    campaign.conclude()
