"""The Monitor tab."""

from django.http import HttpRequest, HttpResponse

from analysis.monitor import board
from experiments.models import Study
from experiments.study_pages import render, study_view
from participants.models import Source

SOURCES = {Source.LIVE: "Participants", Source.PREVIEW: "Previews", Source.SIMULATED: "Bots"}


@study_view("monitor", needs=board.NEEDS, tab=(40, "Monitor"))
def monitor(request: HttpRequest, study: Study) -> HttpResponse:
    source = board.source_named(request.GET.get("source"))
    return render(
        request,
        "admin/analysis/monitor/page.html",
        study,
        title="Monitor",
        source=source,
        sources=SOURCES,
        board=board.draw(study, source),
    )


@study_view("monitor_board", needs=board.NEEDS, route="monitor/board")
def board_alone(request: HttpRequest, study: Study) -> HttpResponse:
    """What the page polls while it has no socket."""
    return HttpResponse(board.draw(study, board.source_named(request.GET.get("source"))))
