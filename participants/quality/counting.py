"""Who in a study is flagged, from the stored evidence alone."""

from collections import Counter, defaultdict

from django.db.models import Count, Q, QuerySet

from experiments.models import Study
from participants.quality.models import Assessment
from participants.quality.speed import speed_limits
from relylab.quality.evidence import Evidence
from relylab.quality.flags import raised

CHECKED, ANY, SPEEDING = "checked", "any", "speeding"


class Checked:
    """A study's assessed runs of one source."""

    def __init__(self, study: Study, source: str) -> None:
        self.all = Assessment.objects.filter(study=study, source=source)
        self.speed_limit = speed_limits([study.pk]).get((study.pk, source))
        self.sped = Q(seconds__lt=self.speed_limit or 0)

    def counts(self) -> dict[str, Counter[str]]:
        """By condition: runs with each flag, with `ANY`, and `CHECKED` in all."""
        groups = self.all.values_list("condition", "flags").annotate(
            runs=Count("*"), sped=Count("seconds", filter=self.sped)
        )
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for condition, flags, runs, sped in groups.order_by("condition"):
            counts[condition].update(dict.fromkeys([CHECKED, *flags.split()], runs))
            counts[condition].update({SPEEDING: sped, ANY: runs if flags else sped})
        return dict(counts)

    def with_flag(self, flag: str, condition: str) -> QuerySet[Assessment]:
        """The newest first. With no flag named, any will do, and likewise the condition."""
        if flag:
            found = self.all.filter(self.sped if flag == SPEEDING else Q(flags__contains=flag))
        else:
            found = self.all.filter(self.sped | ~Q(flags=""))
        found = found.filter(condition=condition) if condition else found
        return found.select_related("run").defer("run__progress").order_by("-run_id")

    def explain(self, assessment: Assessment) -> list[str]:
        evidence = Evidence(**assessment.evidence | {"speed_limit": self.speed_limit})
        return list(raised(evidence).values())
