"""What a check says, in a form that is easy to assert on."""


def said(check, level):
    return "\n".join(f"{each.cause} {each.remedy}" for each in check() if each.level == level)


def levels(check):
    return {each.level for each in check()}
