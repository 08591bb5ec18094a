"""Make a model's words fit to store and to show."""

import re

THINKING = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
# Some chat templates open the trace themselves, so that the reply only closes it.
THINKING_ENDS = re.compile(r"</think(?:ing)?>")
TEMPLATE_TOKEN = re.compile(r"<[|\uff5c][\w .\u2581-]{1,40}[|\uff5c]>|<(?:start|end)_of_turn>")
# Control characters, halves of surrogate pairs, and the marks that reorder the text around them.
UNPRINTABLE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
HALF_A_TAG = re.compile(r"<(?:/?[a-z_]{0,13}|[|\uff5c][^>\n]{0,41})\Z")
MOST_PASSES = 10


def cleaned(text: str) -> str:
    r"""Without its reasoning trace, its chat template's tokens and what can't be printed.

    >>> cleaned("<think>B, no, A</think>\nIt is A.\0<|im_end|>")
    'It is A.'
    """
    text = UNPRINTABLE.sub("", text)
    for _ in range(MOST_PASSES):  # taking one thing out can join the halves of another
        before = text
        text = TEMPLATE_TOKEN.sub("", THINKING_ENDS.split(THINKING.sub("", text))[-1])
        if text == before:
            break
    return text.strip()


def cleaned_so_far(text: str) -> str:
    """For a reply that is still arriving. It holds back what may turn out to be a tag.

    >>> cleaned_so_far("It is A.<|im_e")
    'It is A.'
    """
    return cleaned(HALF_A_TAG.sub("", text))


def has_thinking(text: str) -> bool:
    return bool(THINKING.search(text) or THINKING_ENDS.search(text))
