"""What the launch checklist needs to know of a study's live assistants."""

import re

from experiments.paradigms.consent import Consent
from experiments.studyfile.design import Condition

# In the languages that ship. Both must come up in one paragraph.
WHAT_THEY_WRITE = re.compile(
    r"messages?|chats?|you (write|type)|nachricht|schreiben|mensaje|escrib|écri[vr]|消息|聊天",
    re.IGNORECASE,
)
GOES_ELSEWHERE = re.compile(
    r"\b(sent|passed|processed|shared|transmitted|go(es)?)\b|gesendet|übermittelt|verarbeitet"
    r"|weitergegeben|env[ií]a|procesa|envoy|transmi|trait|发送|传输|处理",
    re.IGNORECASE,
)


def consent_tells_of_messages(condition: Condition) -> bool:
    """A guess from its words, so the checklist asks for a look even if it holds."""
    pages = [step.paradigm for step in condition.steps if isinstance(step.paradigm, Consent)]
    paragraphs = (each for page in pages for each in page.settings.text.split("\n\n"))
    return any(WHAT_THEY_WRITE.search(each) and GOES_ELSEWHERE.search(each) for each in paragraphs)
