"""What a participant sees now, and what happens when they act."""

from datetime import datetime
from urllib.parse import quote

from experiments.engine import Progress
from experiments.paradigms.base import Client, Json
from experiments.studyfile.design import Design
from participants import log
from participants.models import Source


class Stale(Exception):
    """The screen was answered otherwise already, as from a second tab."""

    def __init__(self, state: Json) -> None:
        super().__init__()
        self.state = state


def current_state(token: str, now: datetime) -> Json:
    run = log.read_run(token)
    return _state(run, run.progress, now)


def act(token: str, seq: int, action: Json, client: Client, now: datetime) -> Json:
    """Apply an action once, however often it is sent, and return the state that follows."""
    run = log.read_run(token)
    if seq == run.progress.seq:
        move = run.play.act(run.progress, action, client, now)
        if log.append(run, move, action, client.model_dump(exclude_unset=True), now):
            return _state(run, move.progress, now)
        run = log.read_run(token)

    state = _state(run, run.progress, now)
    if log.logged_action(run, seq) != action:
        raise Stale(state)
    return state


def completion_code(design: Design, ending: str | None, source: str, own_code: str) -> str | None:
    codes = {
        "completed": design.completion.code or own_code,
        "screened_out": design.completion.screened_out_code,
    }
    code = codes.get(ending or "")
    return source.upper() if code and source != Source.LIVE else code


def bonus_cents(design: Design, progress: Progress) -> int | None:
    if design.bonus is None or progress.ending != "completed":
        return None
    return design.bonus.cents(progress.earned)


def _state(run: log.OpenRun, progress: Progress, now: datetime) -> Json:
    state: Json = {"seq": progress.seq, "progress": 1}
    if progress.ending:
        return state | {"screen": _end_screen(run, progress), "preload": [], "wake_in_ms": None}
    scene, preload = run.play.scene(progress, now), run.planned(progress.position).preload
    state["progress"] = progress.share_done(scene.paradigm.share_done(scene.turn))
    return state | {"screen": scene.screen, "preload": preload, "wake_in_ms": scene.wake_in_ms}


def _end_screen(run: log.OpenRun, progress: Progress) -> Json:
    design = run.design
    code = completion_code(design, progress.ending, run.source, run.code)
    screen: Json = {"type": "end", "status": progress.ending, "code": code}

    address = design.completion.return_url
    # An address without {code} may hold the code for finishing, so only finishers get it.
    fits = progress.ending == "completed" or "{code}" in (address or "")
    if address and code and fits and run.source == Source.LIVE:
        screen["return_url"] = address.replace("{code}", quote(code, safe=""))
    if design.bonus and (cents := bonus_cents(design, progress)) is not None:
        screen["bonus"] = {"cents": cents, "currency": design.bonus.currency}
    return screen
