from django.conf import settings
from django.db import models


class Tally(models.Model):
    """Recent wrong guesses. Only `core.signin.throttle` reads and writes these."""

    account = models.CharField(max_length=10, blank=True, help_text="A short hash, or any account.")
    origin = models.CharField(max_length=32, help_text="A hash of where they came from.")
    count = models.PositiveIntegerField(default=0)
    until = models.DateTimeField(help_text="When they are forgotten.")

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["account", "origin"], name="one_tally_per_origin")
        ]

    def __str__(self) -> str:
        return f"{self.count} wrong guesses"


class Authenticator(models.Model):
    """Two-factor sign-in is on while this exists, even if its key in the vault is lost."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, primary_key=True, on_delete=models.CASCADE
    )
    last_step = models.BigIntegerField(help_text="Codes up to this step of time are spent.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"the authenticator of {self.user}"


class RecoveryCode(models.Model):
    """Stands in for the app once. Using it deletes it."""

    authenticator = models.ForeignKey(
        Authenticator, on_delete=models.CASCADE, related_name="recovery_codes"
    )
    digest = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"recovery code {self.pk}"
