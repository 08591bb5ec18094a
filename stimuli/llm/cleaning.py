"""Make a model's words fit to store and to show."""

import re

THINKING = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
TEMPLATE_TOKEN = re.compile(r"<\|[\w .-]{1,40}\|>")
# Control characters, halves of surrogate pairs, and the marks that reorder the text around them.
UNPRINTABLE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def cleaned(text: str) -> str:
    r"""Without its reasoning trace, its chat template's tokens and what can't be printed.

    >>> cleaned("<think>B, no, A</think>\nIt is A.\0<|im_end|>")
    'It is A.'
    """
    return TEMPLATE_TOKEN.sub("", THINKING.sub("", UNPRINTABLE.sub("", text))).strip()
