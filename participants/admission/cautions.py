"""Where a study's rules of entry would not do what its researcher expects."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, Q

from core.access import Visitor, permitted
from experiments.follow_ups import successors, unmatched
from experiments.models import Study
from experiments.study_access import latest_design
from experiments.studyfile.design import Design
from experiments.studyfile.entry import WITHOUT_LASTING_IDS
from participants.admission.models import Trace
from participants.models import Run, Source, Status
from participants.rights.models import Retention


def cautions(design: Design, user: Visitor) -> Iterator[str]:
    """They tell only of studies that this user may view."""
    if not (entry := design.entry).studies:
        return
    named = permitted(user, "experiments.view_study", Study.objects.filter(slug__in=entry.studies))
    if design.recruiter == "sona":
        yield (
            "Sona's survey code may differ from study to study, so these rules may recognise "
            "nobody. Set them in Sona instead."
        )
    unknown = Q(recruiter__in=WITHOUT_LASTING_IDS)
    if design.recruiter:
        unknown |= ~Q(recruiter=design.recruiter)
    runs = Run.objects.filter(unknown, study__in=named, source=Source.LIVE)
    for slug in sorted(runs.values_list("study__slug", flat=True).distinct()):
        yield f"Some people reached '{slug}' by another kind of link, and won't be recognised."
    if earlier := named.filter(slug__in=entry.followed).first():
        yield from _about_follow_up(design, earlier)


def _about_follow_up(design: Design, earlier: Study) -> Iterator[str]:
    if lost := Trace.objects.filter(study=earlier, ending=Status.COMPLETED).count():
        yield (
            f"The IDs of {lost:,} who finished '{earlier.slug}' have been removed, so they can't "
            "enter this follow-up."
        )
    if days := Retention.objects.filter(study=earlier).values_list("id_days", flat=True).first():
        yield (
            f"'{earlier.slug}' removes each ID after {days:,} days. From then on, that person "
            "can't enter this follow-up."
        )
    follow_up, before = design.entry.follow_up, latest_design(earlier)
    if not (follow_up and follow_up.keep_condition and before):
        return
    for name in unmatched(before, design):
        yield f"No condition here matches '{name}' of '{earlier.slug}', so its people can't enter."

    finished = earlier.runs.filter(source=Source.LIVE, ending=Status.COMPLETED)
    counts = Counter(dict(finished.values_list("condition").annotate(Count("id"))))
    weights = sum(cell.weight for cell in design.conditions)
    for cell in before.conditions:
        weight = sum(each.weight for each in successors(before, cell.name, design))
        places = -(-design.participants * weight // weights)
        if 0 < places < counts[cell.name]:
            yield (
                f"{counts[cell.name]:,} finished '{cell.name}' in '{earlier.slug}', and this study "
                f"has room for {places:,} of them. Raise its number of participants to take all."
            )
