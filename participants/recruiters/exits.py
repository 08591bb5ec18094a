"""The ways out of a study, and the code that each earns."""

from typing import Literal

from experiments.studyfile.recruiting import Completion

Exit = Literal[
    "completed", "no_consent", "screened_out", "failed_comprehension", "failed_attention",
    "wrong_device",
]  # fmt: skip


def own_codes(completion: Completion) -> dict[Exit, str]:
    """Those that the study file sets."""
    codes: dict[Exit, str | None] = {
        "completed": completion.code,
        "no_consent": completion.no_consent_code,
        "screened_out": completion.screened_out_code,
        "failed_comprehension": completion.failed_comprehension_code,
        "failed_attention": completion.failed_attention_code,
        "wrong_device": completion.wrong_device_code,
    }
    return {exit: code for exit, code in codes.items() if code}
