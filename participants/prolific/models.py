import secrets
from hashlib import sha256

from django.db import models

from core import vault
from core.fields import JSONTextField
from experiments.models import Study
from participants.models import LONGEST_ID, Run
from participants.prolific.client import Client

# Their names in the vault.
TOKEN = "Prolific token"
HOOK_SECRET = "secret for Prolific's webhooks"


def client_for(study: Study, *, patient: bool = True) -> Client:
    """A `UserError` if the study has no token. A page's client shouldn't be `patient`."""
    return Client(vault.reveal(study, TOKEN), patient=patient)


def new_key() -> str:
    return secrets.token_hex(8)


class Draft(models.Model):
    """A listing that has been asked for. The row goes once Prolific is known to have made it."""

    study = models.OneToOneField(Study, on_delete=models.CASCADE, related_name="+")
    key = models.CharField(max_length=32, default=new_key, help_text="Finds it on Prolific.")
    terms = JSONTextField(help_text="What the researcher chose.")
    site_url = models.TextField()
    sent = models.BooleanField(default=False, help_text="Whether Prolific may have it.")

    def __str__(self) -> str:
        return f"relylab {self.study} {self.key}"


class Listing(models.Model):
    """A study's counterpart on Prolific, as it was last seen. Amounts are in cents."""

    class Status(models.TextChoices):
        UNPUBLISHED = "UNPUBLISHED", "Draft"
        SCHEDULED = "SCHEDULED"
        PUBLISHING = "PUBLISHING"
        ACTIVE = "ACTIVE", "Recruiting"
        PAUSED = "PAUSED"
        AWAITING_REVIEW = "AWAITING REVIEW", "Awaiting review"
        COMPLETED = "COMPLETED"

    study = models.OneToOneField(Study, on_delete=models.CASCADE, related_name="listing")
    prolific_id = models.CharField(max_length=LONGEST_ID, unique=True)
    status = models.CharField(max_length=40, choices=Status)
    currency = models.CharField(max_length=3)
    reward = models.PositiveIntegerField()
    places = models.PositiveIntegerField()
    minutes = models.PositiveIntegerField(default=0, help_text="The estimate that people see.")
    name = models.TextField(blank=True)
    link = models.TextField(blank=True, help_text="Where Prolific sends people.")
    codes = JSONTextField(default=list, help_text="The completion codes that Prolific knows.")
    workspace = models.TextField(blank=True)

    seen_at = models.DateTimeField(null=True, help_text="When the fields above were asked for.")
    synced_at = models.DateTimeField(null=True, help_text="When the last whole sync began.")
    tried_at = models.DateTimeField(null=True, help_text="When one was last tried.")
    problem = models.TextField(blank=True, help_text="Why that one failed.")
    busy_until = models.DateTimeField(null=True, help_text="While its status is being changed.")

    hook_key = models.CharField(max_length=32, default=new_key, unique=True)
    hooked = models.BooleanField(default=False, help_text="Whether its webhooks are set up.")
    heard_at = models.DateTimeField(null=True, help_text="When a true webhook last came.")

    def __str__(self) -> str:
        return f"{self.study} on Prolific"

    def tally(self) -> list[tuple[str, str, int]]:
        """Each status that its submissions have, in words too, and how many have it."""
        counts = self.submissions.values_list("status").annotate(models.Count("pk"))
        words = dict(Submission.Status.choices)
        return [(status, words.get(status, status), count) for status, count in sorted(counts)]


class Submission(models.Model):
    """One person's go at a listing, as it was last seen. Its IDs are empty once removed."""

    class Status(models.TextChoices):
        RESERVED = "RESERVED"
        ACTIVE = "ACTIVE"
        AWAITING_REVIEW = "AWAITING REVIEW", "Awaiting review"
        APPROVED = "APPROVED"
        PARTIALLY_APPROVED = "PARTIALLY APPROVED", "Partly approved"
        REJECTED = "REJECTED"
        RETURNED = "RETURNED"
        TIMED_OUT = "TIMED-OUT", "Timed out"
        SCREENED_OUT = "SCREENED OUT", "Screened out"
        UNKNOWN = "UNKNOWN"

    UNDER_WAY = (Status.RESERVED, Status.ACTIVE)
    GIVEN_UP = (Status.RETURNED, Status.TIMED_OUT)

    listing = models.ForeignKey(
        Listing, on_delete=models.CASCADE, related_name="submissions", db_index=False
    )
    prolific_id = models.CharField(max_length=LONGEST_ID, blank=True)
    participant_id = models.CharField(max_length=LONGEST_ID, blank=True)
    status = models.CharField(max_length=40, choices=Status)
    entered_code = models.TextField(blank=True)
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)
    bonus_payments = JSONTextField(
        default=list, help_text="In cents. A whole sync may not bring these; `refresh` does."
    )
    seen_at = models.DateTimeField(null=True, help_text="When it was asked for.")

    run = models.OneToOneField(
        Run,
        null=True,
        on_delete=models.SET_NULL,
        related_name="submission",
        help_text="The live run with this participant's ID.",
    )
    other_session = models.BooleanField(
        default=False, help_text="The run's SESSION_ID isn't one of this person's submissions."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["listing", "prolific_id"],
                condition=~models.Q(prolific_id=""),
                name="one_row_per_submission",
            )
        ]
        indexes = [
            models.Index(fields=["listing", "participant_id"], name="submissions_by_person"),
            models.Index(fields=["listing", "status"], name="submissions_by_status"),
        ]

    def __str__(self) -> str:
        return f"submission {self.pk}"


class Delivery(models.Model):
    """A webhook whose signature was right. It says where to look, and is believed no further."""

    listing = models.ForeignKey(
        Listing, on_delete=models.CASCADE, related_name="deliveries", db_index=False
    )
    event = models.CharField(max_length=64, help_text="A hash of the event's ID.")
    submission_id = models.CharField(
        max_length=LONGEST_ID, blank=True, help_text="Kept only while it is pending."
    )
    pending = models.BooleanField(default=True, db_index=True)
    received_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["listing", "event"], name="one_delivery_per_event")
        ]

    def __str__(self) -> str:
        return f"delivery {self.pk}"


class Forgotten(models.Model):
    """Someone whom a sync must not bring back. Nothing ties this row to their run."""

    digest = models.CharField(primary_key=True, max_length=64)

    def __str__(self) -> str:
        return self.digest[:8]

    @staticmethod
    def digest_of(study_id: int, participant_id: str) -> str:
        return sha256(f"{study_id}:{participant_id}".encode()).hexdigest()
