"""When a phase ends. Every time here is the server's, so a reload gains none."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from experiments.paradigms.base import Json, Turn
from experiments.paradigms.puzzles.settings import PuzzleSettings
from experiments.paradigms.puzzles.trial import PhaseState, Trial

PuzzleTurn = Turn[Trial, PhaseState]


@dataclass(frozen=True)
class PhaseClock:
    settings: PuzzleSettings
    turn: PuzzleTurn

    @property
    def is_paused(self) -> bool:
        work = self.turn.state.work
        return self.settings.pause_on_results and work is not None and work.done

    @property
    def paused_seconds(self) -> float:
        this_screen = (self.turn.now - self.turn.screen_began).total_seconds()
        return self.turn.state.paused_seconds + (this_screen if self.is_paused else 0)

    @property
    def hard_stop(self) -> datetime | None:
        minutes = self.settings.hard_stop_minutes
        return self._after(minutes) if minutes else None

    @property
    def has_stopped(self) -> bool:
        return self.hard_stop is not None and self.turn.now >= self.hard_stop

    @property
    def seconds_on_puzzle(self) -> float:
        until = min(self.turn.now, self.hard_stop or self.turn.now)
        return round((until - self.turn.entry_began).total_seconds(), 3)

    @property
    def is_phase_over(self) -> bool:
        """Asked between two puzzles."""
        settings, goals = self.settings, []
        if settings.minutes:
            goals.append(self.turn.now >= self._after(settings.minutes))
        if settings.min_puzzles:
            goals.append(self.turn.state.finished >= settings.min_puzzles)
        enough = all if settings.ends_after == "both" else any
        return self.has_stopped or (bool(goals) and enough(goals))

    def view(self) -> Json | None:
        settings = self.settings
        if not (settings.minutes and settings.show_clock):
            return None
        left = (self._after(settings.minutes) - self.turn.now).total_seconds()
        required = (settings.min_puzzles or 0) if settings.ends_after == "both" else 0
        return {
            "left_ms": max(0, round(left * 1000)),
            "paused": self.is_paused,
            "puzzles_owed": max(0, required - self.turn.state.finished),
        }

    def _after(self, minutes: float) -> datetime:
        return self.turn.step_began + timedelta(minutes=minutes, seconds=self.paused_seconds)
