from experiments.in_words import Choose, Gettext, Telling
from experiments.paradigms.base import Json
from experiments.paradigms.certainty import OPTIONS, QUESTION


def tell(screen: Json, _: Gettext) -> Telling:
    yield _("Question {number} of {total}", number=screen["number"], total=screen["total"])
    for each in screen["texts"]:
        yield f"{_('Text {letter}', letter=each['key'])}: {each['text']}"
    options = {key: _(text) for key, text in OPTIONS.items()}
    return {"answer": (yield Choose(_(QUESTION), options, lettered=False))}
