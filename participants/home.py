"""The admin's home page: the studies, and how far each has got."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Max, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils import timezone

from core.access import may, permitted
from experiments.models import Study
from participants.models import Run, Source, Status

MOST_LISTED = 30


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """django-unfold's DASHBOARD_CALLBACK, for admin/index.html."""
    user = request.user
    visible = permitted(user, "experiments.view_study", Study.objects.all())
    studies = visible.only("slug", "title", "status", "version").prefetch_related("version")
    listed = _with_progress(studies, permitted(user, "participants.view_run", visible))[
        :MOST_LISTED
    ]
    return context | {
        "studies": listed,
        "with_progress": [each for each in listed if may(user, "participants.view_run", each)],
        "study_count": visible.count(),
        "a_minute_ago": timezone.now() - timedelta(minutes=1),
    }


def _with_progress(studies: QuerySet[Study], counted: QuerySet[Study]) -> QuerySet[Study]:
    """Adds `completed`, `active` and `last_activity`, and puts the most active first."""
    runs = Run.objects.filter(study=OuterRef("pk"), study__in=counted, source=Source.LIVE)
    live = runs.values("study")

    def count(**tests: Any) -> Coalesce:
        """A subquery of its own, so that it reads only its part of an index."""
        return Coalesce(Subquery(live.filter(**tests).annotate(n=Count("*")).values("n")), 0)

    return studies.annotate(
        completed=count(ending=Status.COMPLETED),
        active=count(ending="", expires_at__gt=timezone.now()),
        last_activity=Subquery(live.annotate(at=Max("last_seen_at")).values("at")),
    ).order_by("-active", F("last_activity").desc(nulls_last=True), "-created_at")
