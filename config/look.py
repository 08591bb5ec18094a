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


FOR_ADMINISTRATORS = {"permission": lambda request: request.user.is_superuser}

UNFOLD = {
    "SITE_TITLE": "relylab",
    "SITE_HEADER": "relylab",
    "SITE_URL": None,
    "SHOW_VIEW_ON_SITE": False,
    "SITE_ICON": lambda request: static("participant/icon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("participant/icon.svg")}],
    "STYLES": [lambda request: static("workbench/admin.css")],
    "DASHBOARD_CALLBACK": "participants.home.home",
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": reverse_lazy("admin:password_change")},
            {"title": "Two-factor sign-in", "link": reverse_lazy("admin:two_factor")},
        ]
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
                        "Questionnaires",
                        "checklist",
                        "admin:experiments_questionnaire_changelist",
                        "experiments.view_questionnaire",
                        "experiments.add_study",
                    ),
                    _link(
                        "Runs",
                        "groups",
                        "admin:participants_run_changelist",
                        "participants.view_run",
                    ),
                    _link("Language models", "smart_toy", "admin:llm_provider_changelist")
                    | FOR_ADMINISTRATORS,
                    _link("Distortion", "compare_arrows", "distortion_start", "stimuli.add_bank"),
                    _link("Researchers", "badge", "admin:auth_user_changelist", "auth.view_user"),
                    _link("History", "history", "history", "core.view_deed"),
                    _link("Site health", "monitor_heart", "site-health") | FOR_ADMINISTRATORS,
                ]
            }
        ]
    },
}
