"""What a participant sees now, and what happens when they act."""

from datetime import datetime

from experiments.engine import Progress
from experiments.paradigms.base import Client, Json
from experiments.studyfile.design import Design
from participants import log
from participants.recruiters import departures
from participants.rights.telling import debrief_for_leaver, had_finished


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


def bonus_cents(design: Design, progress: Progress) -> int | None:
    if design.bonus is None or progress.ending != "completed":
        return None
    return design.bonus.cents(progress.earned)


def _state(run: log.OpenRun, progress: Progress, now: datetime) -> Json:
    state: Json = {"seq": progress.seq, "progress": 1}
    state["consented"] = run.play.has_consented(progress)
    if progress.ending:
        screen = _end_screen(run, progress) | debrief_for_leaver(run.play, progress)
        return state | {"screen": screen, "preload": [], "wake_in_ms": None}
    scene, preload = run.play.scene(progress, now), run.planned(progress.position).preload
    state["progress"] = progress.share_done(scene.paradigm.share_done(scene.turn))
    return state | {"screen": scene.screen, "preload": preload, "wake_in_ms": scene.wake_in_ms}


def _end_screen(run: log.OpenRun, progress: Progress) -> Json:
    design = run.design
    screen: Json = {"type": "end", "status": progress.ending}
    screen |= departures.last_screen(_ended(run, progress))
    if progress.ending == "withdrawn":
        screen["had_finished"] = had_finished(run.id)
    if design.bonus and (cents := bonus_cents(design, progress)) is not None:
        screen["bonus"] = {"cents": cents, "currency": design.bonus.currency}
    return screen


def _ended(run: log.OpenRun, progress: Progress) -> departures.Ended:
    steps, ending = run.design.condition(run.condition).steps, progress.ending or ""
    step = steps[progress.order[progress.step]].name if ending == "screened_out" else ""
    known = (run.id, run.study_id, run.design, run.condition, run.source)
    return departures.Ended(*known, run.recruiter, run.code, ending, step)
