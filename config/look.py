"""How the admin looks: django-unfold's settings."""

from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy


def _list_link(title: str, icon: str, app: str, model: str) -> dict[str, Any]:
    """A link in the sidebar, for those who may open it."""
    rights = [f"{app}.view_{model}", f"{app}.change_{model}"]
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(f"admin:{app}_{model}_changelist"),
        "permission": lambda request: any(map(request.user.has_perm, rights)),
    }


UNFOLD = {
    "SITE_TITLE": "relylab",
    "SITE_HEADER": "relylab",
    "SITE_URL": None,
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
                    {"title": "Home", "icon": "home", "link": reverse_lazy("admin:index")},
                    _list_link("Studies", "science", "experiments", "study"),
                    _list_link("Banks", "quiz", "stimuli", "bank"),
                    _list_link("Runs", "groups", "participants", "run"),
                    _list_link("Researchers", "badge", "auth", "user"),
                ]
            }
        ]
    },
}
