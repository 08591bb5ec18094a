"""What a pilot found: where runs stopped, and which checks the model failed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import Count

from experiments.paradigms.base import Json
from experiments.paradigms.comprehension import Comprehension
from experiments.versions import design_of
from participants.model_player.models import Exchange, Pilot, Player
from participants.models import Event, Status, Trial

Outcome = Exchange.Outcome
UNUSABLE = [Outcome.UNREADABLE, Outcome.REFUSED, Outcome.EMPTY, Outcome.FAILED]
ENDINGS = {
    Status.DECLINED.value: "It did not agree to take part.",
    Status.SCREENED_OUT.value: "The study screened it out.",
}


def summary_of(pilot: Pilot) -> Json:
    players = list(pilot.players.select_related("run").defer("memory").order_by("pk"))
    runs = [_run(player) for player in players]
    return {
        "study": pilot.study.slug,
        "source": "simulated",
        "model": pilot.model,
        "settings": pilot.asked_for,
        "refused_settings": pilot.refused_settings,
        "endings": dict(Counter(run["ending"] for run in runs).most_common()),
        "runs": runs,
        "comprehension": list(_comprehension(pilot, players)),
        "attention": _attention(pilot),
        "replies": _replies(pilot),
    }


def _run(player: Player) -> Json:
    run = player.run
    ending = run.ending or ("stopped" if player.stopped_at else "unfinished")
    return {
        "participant": run.pseudonym,
        "condition": run.condition,
        "ending": ending,
        "trials": run.progress["trials"],
        "step": None if ending == Status.COMPLETED else player.stopped_at or run.step or None,
        "reason": player.stopped_for or ENDINGS.get(ending),
    }


def _comprehension(pilot: Pilot, players: list[Player]) -> Iterator[Json]:
    """Each question that was answered. One that is worded two ways counts as two."""
    checks = {
        (player.pk, step.name): step.paradigm.settings.questions
        for player in players
        for step in design_of(player.run.version_id).condition(player.run.condition).steps
        if isinstance(step.paradigm, Comprehension)
    }
    events = Event.objects.filter(run__player__pilot=pilot, step__in={step for _, step in checks})
    tries: dict[tuple[str, str], dict[int, list[str | None]]] = defaultdict(dict)
    for run_id, step, action in events.order_by("run", "seq").values_list("run", "step", "action"):
        given = zip(checks.get((run_id, step), []), action.get("answers", []), strict=False)
        for question, key in given:
            mistake = None if key == question.answer else question.options[key]
            tries[step, question.text].setdefault(run_id, []).append(mistake)
    for (step, text), by_run in tries.items():
        mistakes = Counter(mistake for each in by_run.values() for mistake in each if mistake)
        yield {
            "step": step,
            "question": text,
            "runs": len(by_run),
            "wrong_at_first": sum(each[0] is not None for each in by_run.values()),
            "wrong_at_last": sum(each[-1] is not None for each in by_run.values()),
            "wrong_answers": [{"answer": text, "times": n} for text, n in mistakes.most_common()],
        }


def _attention(pilot: Pilot) -> list[Json]:
    shown, failed = Counter[str](), Counter[str]()
    for row in Trial.objects.filter(run__player__pilot=pilot).values_list("data", flat=True):
        if row.get("attention"):
            passed = row.get("solved") or ("final" in row and row["final"] == row.get("truth"))
            shown[row["block"]] += 1
            failed[row["block"]] += not passed
    return [{"step": step, "checks": shown[step], "failed": failed[step]} for step in shown]


def _replies(pilot: Pilot) -> dict[str, int]:
    asked = Exchange.objects.filter(player__pilot=pilot).exclude(outcome=Outcome.READ)
    counts = dict(asked.values_list("outcome").annotate(Count("pk")))
    given_up = asked.filter(is_retry=True, outcome__in=UNUSABLE).count()
    outcomes = {name: counts.get(name, 0) for name in Outcome.values if name != Outcome.READ}
    return {"total": sum(counts.values()), **outcomes, "given_up": given_up}
