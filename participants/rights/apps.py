from django.apps import AppConfig
from django.db.models.signals import pre_save


class RightsConfig(AppConfig):
    name = "participants.rights"

    def ready(self) -> None:
        from participants.rights.returning import refuse_a_second_run

        pre_save.connect(refuse_a_second_run, sender="participants.Run")
