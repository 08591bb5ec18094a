"""Play one run from wherever it stands. Each screen is stored whole, with its transcript."""

from collections.abc import Generator
from datetime import timedelta

from django.db import transaction

from experiments.paradigms.base import Client, InvalidAction, Json
from experiments.versions import design_of
from participants import effects, log, playing
from participants.model_player.interview import Interview, Stopped
from participants.model_player.memory import Memory, Page
from participants.model_player.models import Exchange, Player
from participants.model_player.screens import teller_of
from participants.model_player.screens.wording import gettext_of
from participants.models import Run, RunQuerySet
from relylab.errors import UserError
from stimuli.llm.chat import Prompt, Reply

MOST_ACTIONS_ON_AN_ENTRY = 200
BY_THE_CLOCK = {"seconds", "solo_seconds", "first_seconds"}
"""The trial columns that the server times. They would pass for a person's, so they are left out."""


class Sitting:
    def __init__(self, player: Player) -> None:
        self.player, self.run, self.setup = player, player.run, player.pilot.setup
        self.memory = Memory.model_validate(player.memory)
        self.gettext = gettext_of(design_of(self.run.version_id))
        self.now, self.seq, self.share_done = self.run.last_seen_at, self.run.seq, 0.0
        self.unstored: list[Exchange] = []
        self.step, self.position, self.actions_here = "", -1, 0

    def play(self) -> Generator[Prompt, Reply, None]:
        try:
            while (state := self._state())["screen"]["type"] != "end":
                yield from self._respond(state)
        except Stopped as reason:
            self._stop(str(reason))
        except log.NoSuchRun:
            raise _taken_away() from None

    def _state(self) -> Json:
        state = playing.current_state(self.run.token, self.now)
        if "awaiting" in state:
            effects.settle(self.run.token, self.now)
            state = playing.current_state(self.run.token, self.now)
        self.share_done = state["progress"]
        return state

    def _respond(self, state: Json) -> Generator[Prompt, Reply, None]:
        self._find_place()
        tell = teller_of(state["screen"]["type"])
        assert tell, "such a study is refused"
        seed = f"{self.run.seed}:{self.seq}"
        interview = Interview(self.setup, self.memory, Page(self.step), seed)
        try:
            action = yield from interview.hold(tell(state["screen"], self.gettext))
        finally:
            self.unstored += interview.exchanges
        self.memory.add(interview.page, span=self.setup.memory)
        self.now += timedelta(seconds=interview.seconds)
        if action is not None:
            self._act(action)
        elif state["wake_in_ms"]:
            self.now += timedelta(milliseconds=state["wake_in_ms"])
        else:
            raise Stopped("The screen offers nothing to do, and nothing to wait for.")

    def _find_place(self) -> None:
        """For the record alone: the model is told nothing that isn't on the screen."""
        run = log.read_run(self.run.token)
        progress, steps = run.progress, run.design.condition(run.condition).steps
        self.step = steps[progress.order[progress.step]].name
        self.actions_here = self.actions_here + 1 if progress.position == self.position else 1
        self.position = progress.position
        if self.actions_here > MOST_ACTIONS_ON_AN_ENTRY:
            raise Stopped(f"It made {MOST_ACTIONS_ON_AN_ENTRY} moves without getting any further.")

    @transaction.atomic
    def _act(self, action: Json) -> None:
        written = self._locked().values_list("progress", flat=True)[0]["trials"]
        try:
            state = playing.act(self.run.token, self.seq, action, Client(), self.now)
        except InvalidAction as error:
            raise Stopped(f"The study did not accept its answer. {error}") from error
        for trial in self.run.trials.filter(number__gte=written):
            if BY_THE_CLOCK & trial.data.keys():
                trial.data = {k: v for k, v in trial.data.items() if k not in BY_THE_CLOCK}
                trial.save(update_fields=["data"])
        if state["screen"]["type"] == "end":
            Run.objects.filter(pk=self.run.pk).update(duration=None)
        self._store()
        self.seq = state["seq"]

    @transaction.atomic
    def _stop(self, reason: str) -> None:
        """The run is left as a person who gave up would leave it."""
        self._locked().update(expires_at=self.run.started_at)
        self.player.stopped_at, self.player.stopped_for = self.step, reason.replace("\0", "")
        self._store()

    def _locked(self) -> RunQuerySet:
        run = Run.objects.filter(pk=self.run.pk, seq=self.seq, ending="")
        if not run.select_for_update().values_list("pk"):
            raise _taken_away()
        return run

    def _store(self) -> None:
        for exchange in self.unstored:
            exchange.player, exchange.seq = self.player, self.seq
        Exchange.objects.bulk_create(self.unstored)
        self.unstored, self.player.memory = [], self.memory.model_dump()
        self.player.save()


def _taken_away() -> UserError:
    return UserError(
        "One of the model's runs was cleared, or is being played by something else, such as the "
        "same command in another window. Start again once that has ended."
    )
