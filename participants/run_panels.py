"""What other apps add to a run's page in the admin."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

from core.access import may
from participants.models import Run

PanelContext = Callable[[HttpRequest, Run], dict[str, Any]]
PANELS: list[tuple[str, PanelContext, str]] = []


def run_panel(template: str, *, needs: str) -> Callable[[PanelContext], PanelContext]:
    def register(context: PanelContext) -> PanelContext:
        PANELS.append((template, context, needs))
        return context

    return register


def panels_of(request: HttpRequest, run: Run) -> list[str]:
    return [
        render_to_string(template, {"run": run} | context(request, run), request)
        for template, context, permission in PANELS
        if may(request.user, permission, run.study)
    ]
