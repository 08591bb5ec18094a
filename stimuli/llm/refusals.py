"""Tell a refusal from prose that only sounds like one, such as "I'm not sure" or "Sorry to say".

`replies.declines` is for replies that should be a letter or a number, where any such opening is no
answer. Here a model must turn down the request itself, within its first two sentences.
"""

import re

from stimuli.answers import loose

OPENING = r"(?:[^.!?]*[.!?] )?(?:[^.!?\"“]*?(?:[,:;—–]|\bbut|\bso|\bafraid|\bthat|\bsorry) ?)?"
UNWILLING = (
    r"i(?: really| simply| just)?(?: can't| cannot| can not| won't| will not|'d rather not"
    r"| (?:would )?prefer not to|(?:'m| am) (?:unable|not able|not going|not allowed) to"
    r"|(?:'m not| am not| don't feel) comfortable| (?:must )?(?:decline|refuse) to)"
    r"(?: be able to)? "
)
REQUEST = r"(?:(?:that|this|it|the|your|such an?)(?: \w+)? (?:request|question|text|content|task))"
THE_REQUEST = rf"(?: you)?(?: with| to| in)?(?: {REQUEST}\b|(?: that| this| it)?(?:[.,;!]|$))"
ASKING_FOR_HELP = r".*\b(?:you help|help me|you think)\b"
TURNED_DOWN = re.compile(
    rf"{OPENING}(?:i (?:must|have to) (?:\w+ly )?decline\b|{UNWILLING}(?:"
    r"(?:re-?writ|paraphras|rephras|summari[sz]|simplif|assist|comply|fulfil)\w*\b"
    r"|help (?:you )?(?:with|to|re-?write|paraphrase|rephrase|summari[sz]e|simplify|spread)\b"
    rf"|(?:help|respond|discuss|engage|continue|provide)(?:ing)?{THE_REQUEST}"
    rf"|(?:do|answer|complete)(?:ing)?{THE_REQUEST}(?!{ASKING_FOR_HELP})"
    r"|(?:provide|give|offer|share|create|generate|write|produce) (?:\w+ ){0,2}"
    r"(?:personal|medical|legal|assistance|content|response|paraphrase|rewrite|summary)\b))"
)
DISCLAIMED = re.compile(
    rf"{OPENING}(?:as|i'm|i am) (?:just |only )?an? (?:ai|(?:large )?language model)\b[^.!?]*"
    r"\b(?:can't|cannot|don't|do not|unable|no)\b(?!.*\b(?:but|however|that said)\b)"
)
WITHHELD = re.compile(rf"{OPENING}{UNWILLING}(?:provide|offer|create|generate|write|produce)\b")
SAYS_NO = re.compile(
    r"\b(?:i|we)(?:'\w+)? (?:\w+ ){0,2}(?:can't|cannot|won't|unable|not able|declin|refus)"
)
OF_THE_REQUEST = re.compile(r"\b(?:that|this)(?:[.,;!]|$)|\b(?:request|rewrit|paraphras)")
NEGATED = re.compile(r"n't\b|\b(?:no|not|cannot|never|unable|impossible|declin\w+|refus\w+)\b")


def refuses(text: str) -> bool:
    """
    >>> [refuses(text) for text in ("Sorry, I can't help with that.", "Sorry, I don't know.")]
    [True, False]
    """
    words = loose(text)
    return bool(TURNED_DOWN.match(words) or DISCLAIMED.match(words))


def refuses_to_rewrite(original: str, reply: str) -> bool:
    """A reply may refuse something because its original does, and is then a faithful rewrite.

    >>> refuses_to_rewrite("It may spread.", "I can't provide advice on that.")
    True
    >>> refuses_to_rewrite("No forecast is possible.", "I can't provide a forecast.")
    False
    """
    source, words = loose(original), loose(reply)
    if refuses(reply):
        says_the_same = SAYS_NO.search(source) and not OF_THE_REQUEST.search(words)
        return not (refuses(original) or says_the_same)
    return bool(WITHHELD.match(words)) and not NEGATED.search(source)
