"""Read what a live panel of experts followed, and what came of it."""

from collections import Counter
from itertools import groupby

from analysis.documents.methods.record import LivePanel
from analysis.tables import study_table
from experiments.models import Study
from experiments.studies import versions_gone_live
from experiments.studyfile.panels import panel_of
from experiments.versions import design_of
from participants.models import Source
from participants.panel.models import Panel

FOR_ALL_AT_ONCE = ("error_rate", "absent_after_minutes")
"""The panel takes these from its own version, and not from the one that an expert began on."""


def live_panel_of(study: Study) -> LivePanel | None:
    panel = Panel.objects.latest_of(study, Source.LIVE)
    first = study.runs.filter(source=Source.LIVE).order_by("started_at", "pk").first()
    if not (panel and first):
        return None
    later = (version.pk for version in versions_gone_live(study, since=first.started_at))
    designs = map(design_of, [first.version_id, *later, panel.version_id])
    followed = list(filter(None, map(panel_of, designs)))
    items = list(study_table(study, "consensus", Source.LIVE).rows)
    return LivePanel(
        rules={
            name: [value for value, _ in groupby(getattr(each, name) for each in followed)]
            for name in FOR_ALL_AT_ONCE
        },
        labels=sum(item["labels"] for item in items),
        passes=sum(item["passes"] for item in items),
        states=Counter(item["state"] for item in items),
    )
