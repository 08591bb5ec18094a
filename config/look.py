"""How the admin looks: django-unfold's settings."""

from typing import Any

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse_lazy


def _link(title: str, icon: str, url_name: str, *rights: str) -> dict[str, Any]:
    """A link in the sidebar, for those who would find something there."""

    def is_shown(request: HttpRequest) -> bool:
        from core.access import may_somewhere  # settings load before models can

        return not rights or any(may_somewhere(request.user, right) for right in rights)

    return {"title": title, "icon": icon, "link": reverse_lazy(url_name), "permission": is_shown}


UNFOLD = {
    "SITE_TITLE": "relylab",
    "SITE_HEADER": "relylab",
    "SITE_URL": None,
    "SHOW_VIEW_ON_SITE": False,
    "SITE_ICON": lambda request: static("participant/icon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("participant/icon.svg")}],
    "STYLES": [lambda request: static("workbench/admin.css")],
    "DASHBOARD_CALLBACK": "participants.home.home",
    "COLORS": {
        "primary": {
            str(shade): f"oklch({lightness}% {chroma} 262)"
            for shade, lightness, chroma in [
                *[(50, 97, 0.014), (100, 93, 0.03), (200, 88, 0.06), (300, 81, 0.1)],
                *[(400, 72, 0.14), (500, 64, 0.17), (600, 49, 0.18), (700, 43, 0.16)],
                *[(800, 38, 0.14), (900, 33, 0.11), (950, 26, 0.08)],
            ]
        }
    },
    "SIDEBAR": {
        "navigation": [
            {
                "items": [
                    _link("Home", "home", "admin:index"),
                    _link(
                        "Studies",
                        "science",
                        "admin:experiments_study_changelist",
                        "experiments.view_study",
                        "experiments.add_study",
                    ),
                    _link(
                        "Banks",
                        "quiz",
                        "admin:stimuli_bank_changelist",
                        "stimuli.view_bank",
                        "stimuli.add_bank",
                    ),
                    _link(
                        "Runs",
                        "groups",
                        "admin:participants_run_changelist",
                        "participants.view_run",
                    ),
                    _link("Researchers", "badge", "admin:auth_user_changelist", "auth.view_user"),
                    _link("History", "history", "history", "core.view_deed"),
                ]
            }
        ]
    },
}
