from django.apps import AppConfig


class RecruitersConfig(AppConfig):
    name = "participants.recruiters"

    def ready(self) -> None:
        from participants.recruiters import receivers  # noqa: F401 (connected)
