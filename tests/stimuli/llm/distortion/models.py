"""A rewriter and a judge for the mock server, whose behaviour is known."""

import re

TEXTS = [f"Finding {n} may well perhaps hold." for n in range(4)]
HEDGES = re.compile(r" (?:may|well|perhaps)\b")


def shown(asked):
    """The one text to rewrite, or the two to judge."""
    return re.findall(
        r"<(?:text|text_a|text_b)>\n(.*?)\n</text", asked["messages"][0]["content"], re.S
    )


def fair_judge(first, second):
    more = len(HEDGES.findall(first)) - len(HEDGES.findall(second))
    verdict = f"{'clearly' if abs(more) > 1 else 'slightly'} {'B' if more > 0 else 'A'}"
    return f"So. <verdict>{verdict if more else 'no clear difference'}</verdict>"


def responder(judge=fair_judge, rewriter=lambda text: HEDGES.sub("", text, count=1)):
    """It drops a hedge in each round, unless it is told to keep them."""

    def respond(asked):
        texts = shown(asked)
        if len(texts) == 2:
            return judge(*texts)
        if "keep every doubt" in asked["messages"][0]["content"]:
            return f"So: {texts[0]}"
        return rewriter(texts[0])

    return respond
