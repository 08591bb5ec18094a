"""When the model is fitted, as items arrive."""

WARM_UP = 20
"""Every expert labels this many items before the model is trusted with any."""
ERROR_RATE = 0.01


def next_refit(fitted: int, warm_up: int = WARM_UP) -> int:
    """At how many finished items to fit again, if the last fit had `fitted`, or 0 for none.

    Up to 200 items this is the authors' schedule. After that the items grow by half each time.

    >>> [next_refit(fitted) for fitted in (0, 20, 37, 90, 100, 150, 200, 300)]
    [20, 30, 40, 100, 150, 200, 300, 450]
    """
    if fitted < warm_up:
        return warm_up
    if fitted >= 200:
        return fitted * 3 // 2
    step = 10 if fitted < 100 else 50
    return (fitted // step + 1) * step
