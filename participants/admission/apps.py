from django.apps import AppConfig


class AdmissionConfig(AppConfig):
    name = "participants.admission"

    def ready(self) -> None:
        from participants.admission.history import leave_traces
        from participants.signals import forgetting_ids

        forgetting_ids.connect(leave_traces)
