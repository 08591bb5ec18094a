"""How the admin looks: django-unfold's settings."""

from django.templatetags.static import static
from django.urls import reverse_lazy

UNFOLD = {
    "SITE_TITLE": "relylab",
    "SITE_HEADER": "relylab",
    "SITE_URL": None,
    "SITE_ICON": lambda request: static("participant/icon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("participant/icon.svg")}],
    "STYLES": [lambda request: static("workbench/admin.css")],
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
                    {
                        "title": title,
                        "icon": icon,
                        "link": reverse_lazy(f"admin:{model}_changelist"),
                    }
                    for title, icon, model in [
                        ("Studies", "science", "experiments_study"),
                        ("Banks", "quiz", "stimuli_bank"),
                        ("Runs", "groups", "participants_run"),
                        ("Researchers", "badge", "auth_user"),
                    ]
                ]
            }
        ]
    },
}
