from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from experiments.declare import Column, Model
from experiments.paradigms.advice import bot as policy
from experiments.paradigms.advice.planning import attention_checks, check_bank, plan_trials
from experiments.paradigms.advice.scales import Scale
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import AdviceRow, Response, Responses, Stimulus, Trial
from experiments.paradigms.base import (
    Client,
    InvalidAction,
    Json,
    Nothing,
    Outcome,
    Paradigm,
    Turn,
    parse_action,
)
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.draw import Banks, Draw

AdviceTurn = Turn[Trial, Responses]


class Answer(Model):
    answer: str
    confidence: float | None = None


class AdviceTrials(Paradigm[AdviceSettings, Trial, Responses]):
    """A block of multiple-choice trials: answer, see the advice, answer again."""

    Settings = AdviceSettings
    Entry = Trial
    State = Responses
    Row = AdviceRow
    example = {"bank": "starter", "trials": 5, "adviser": "ai", "feedback": True}

    def banks(self) -> dict[str, str]:
        return {"bank": self.settings.bank}

    def check(self, draw: Draw) -> None:
        check_bank(self.settings, draw)

    def start(self, draw: Draw) -> list[Trial]:
        return plan_trials(self.settings, draw)

    def media(self, entry: Trial) -> list[str]:
        return [entry.stimulus.image] if entry.stimulus.image else []

    def secrets(self, turn: AdviceTurn) -> set[str]:
        secrets = {"item", "item_columns"}
        if turn.state.final is None:
            secrets.add("truth")
        flow = self.settings.flow
        if flow == "never" or (flow == "after_answer" and turn.state.initial is None):
            secrets.add("advice")
        return secrets

    def view(self, turn: AdviceTurn) -> Json:
        trial, state, stage = turn.entry, turn.state, self._stage(turn)
        screen: Json = {
            "stage": stage,
            "number": turn.number,
            "total": turn.total,
            "practice": self.settings.practice,
            "item": trial.stimulus.view(),
            "scale": self._scale(trial)._asdict(),
        }
        if self._advised(trial):
            screen["adviser"] = trial.adviser_name
            if stage != "initial":
                screen["advice"] = self._displayed_advice(trial)
        for name, response in (("initial", state.initial), ("final", state.final)):
            if response:
                screen[name] = {"answer": response.answer, "confidence": response.rating}
        if state.final:
            screen["truth"] = trial.truth
            screen["points"] = float(self._points(trial, state.final))
        return screen

    def apply(self, turn: AdviceTurn, action: Json, client: Client) -> Outcome:
        trial, state, stage = turn.entry, turn.state, self._stage(turn)
        fresh = Responses(failed_checks=state.failed_checks)
        if stage == "feedback":
            parse_action(Nothing, action)
            return Outcome(state=fresh)
        if action == {"fault": "media"} and trial.stimulus.image:
            return Outcome(state=fresh, rows=[self._row(trial, state.initial, None)])

        response = self._read(trial, action, client)
        if stage == "initial":
            return Outcome("stay", state=state.model_copy(update={"initial": response}))

        rows = [self._row(trial, state.initial, response)]
        if trial.attention:
            failed = state.failed_checks + (response.answer != trial.truth)
            return Outcome(
                state=Responses(failed_checks=failed), rows=rows, answers={"failed_checks": failed}
            )
        points = self._points(trial, response)
        if self.settings.feedback:
            answered = state.model_copy(update={"final": response})
            return Outcome("stay", state=answered, rows=rows, points=points)
        return Outcome(state=fresh, rows=rows, points=points)

    def trial_columns(self, banks: Banks) -> list[Column]:
        names = dict.fromkeys(name for item in banks[self.settings.bank] for name in item.extra)
        own = [Column(f"item_{name}", str, f"The bank's column '{name}'.") for name in names]
        return super().trial_columns(banks) + own

    def answer_columns(self) -> list[Column]:
        if not self.settings.attention_checks:
            return []
        return [Column("failed_checks", int, "Attention checks failed in this block.")]

    def facts(self, banks: Banks) -> Iterable[Fact]:
        for item in banks[self.settings.bank]:
            yield policy.cue(Stimulus.of(item).view()), (item.answer, False)
        for check in attention_checks(self.settings):
            yield policy.cue(check.stimulus.view()), (check.truth, True)

    @classmethod
    def bot(cls, screen: Json, bot: Bot) -> Json:
        return policy.respond(screen, bot)

    def _stage(self, turn: AdviceTurn) -> Literal["initial", "final", "feedback"]:
        if turn.state.final:
            return "feedback"
        answers_twice = self.settings.flow == "after_answer" and not turn.entry.attention
        return "initial" if answers_twice and not turn.state.initial else "final"

    def _advised(self, trial: Trial) -> bool:
        return self.settings.flow != "never" and not trial.attention

    def _scale(self, trial: Trial) -> Scale:
        return Scale("none") if trial.attention else self.settings.scale

    def _displayed_advice(self, trial: Trial) -> Json:
        assert trial.advice is not None
        shown: Json = {"answer": trial.advice.answer}
        if self.settings.show_confidence != "none" and trial.advice.confidence is not None:
            shown["confidence"] = round(trial.advice.confidence, 2)
        if self.settings.show_explanation and trial.advice.explanation:
            shown["explanation"] = trial.advice.explanation
        return shown

    def _read(self, trial: Trial, action: Json, client: Client) -> Response:
        given = parse_action(Answer, action)
        if given.answer not in trial.stimulus.options:
            raise InvalidAction(f"answer: give one of {', '.join(trial.stimulus.options)}.")
        self._scale(trial).check(given.confidence)
        return Response(answer=given.answer, rating=given.confidence, client=client)

    def _points(self, trial: Trial, final: Response | None) -> Decimal:
        counts = not (self.settings.practice or trial.attention)
        right = final is not None and final.answer == trial.truth
        return self.settings.points if counts and right else Decimal(0)

    def _row(self, trial: Trial, initial: Response | None, final: Response | None) -> AdviceRow:
        """With no final response, the trial ended in a fault."""
        scale = self._scale(trial)
        shown = self._displayed_advice(trial) if final and self._advised(trial) else {}
        values: Json = {f"item_{name}": value for name, value in trial.item_columns.items()}
        if trial.advice:
            values |= {"advice": trial.advice.answer, "advice_confidence": trial.advice.confidence}
        for name, response in (("initial", initial), ("final", final)):
            if response:
                values[name] = response.answer
                values[f"{name}_confidence"] = scale.confidence(
                    response.rating, response.answer, len(trial.stimulus.options)
                )
                values[f"{name}_confidence_raw"] = response.rating
                values[f"{name}_rt_ms"] = response.client.rt_ms
        clients = [response.client for response in (initial, final) if response]
        return AdviceRow(
            item=trial.item,
            truth=trial.truth,
            advice_shown=bool(shown),
            advice_confidence_shown=shown.get("confidence"),
            explanation_shown="explanation" in shown,
            adviser=self.settings.adviser if trial.advice else None,
            bank=self.settings.bank,
            topic=trial.topic,
            practice=self.settings.practice,
            attention=trial.attention,
            fault=None if final else "media",
            points=float(self._points(trial, final)),
            confidence_scale=self.settings.confidence,
            hidden_ms=sum(client.hidden_ms for client in clients),
            focus_losses=sum(client.focus_losses for client in clients),
            reloaded=any(client.reloaded for client in clients),
            **values,
        )
