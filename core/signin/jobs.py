from core.jobs.chores import regularly
from core.signin import limits, throttle


@regularly(limits.A_WHILE)
def forget_old_guesses() -> None:
    throttle.tidy()
