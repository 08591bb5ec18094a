from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from core.fields import JSONTextField
from stimuli.llm.chat import AT_ONCE, CAP_FIELDS, MOST_AT_ONCE, MOST_SECONDS, SECONDS


class Provider(models.Model):
    """A model that researchers may use, under the name that an administrator gave it."""

    name = models.SlugField(
        unique=True,
        help_text="What researchers and study files call it, such as small-llama.",
    )
    endpoint = models.CharField(
        max_length=500,
        blank=True,
        help_text="The address of an OpenAI-compatible service. It usually ends in /v1.",
    )
    model = models.CharField(max_length=200, help_text="Spelled as the provider spells it.")
    at_once = models.PositiveSmallIntegerField(
        "requests at once",
        default=AT_ONCE,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_AT_ONCE)],
        help_text="For each job. Lower it if the provider complains of too many.",
    )
    timeout = models.PositiveSmallIntegerField(
        "time-out",
        default=SECONDS,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_SECONDS)],
        help_text="How many seconds to wait for one reply.",
    )
    most_tokens = models.PositiveBigIntegerField(
        "largest token budget",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="The most that one job or command may spend. Leave it empty for no limit.",
    )
    cap_field = models.CharField(
        "name of the limit on a reply's length",
        max_length=30,
        choices=[(name, name) for name in CAP_FIELDS],
        default=CAP_FIELDS[0],
        help_text="Ollama knows only max_tokens. If a provider refuses one, the other is tried.",
    )

    class Meta:
        verbose_name = "language model"
        ordering = ["name"]
        default_permissions = ()  # only administrators may set where a key and a prompt are sent

    def __str__(self) -> str:
        return self.name


class Call(models.Model):
    """A prompt and its reply. It is the record, and the cache."""

    digest = models.CharField(max_length=64, db_index=True, help_text="Of identity and prompt.")
    identity = JSONTextField()
    prompt = JSONTextField()
    reply = JSONTextField()
    failed = models.BooleanField(default=False, help_text="If so, the prompt is asked again.")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


class Inquiry(models.Model):
    """One piece of work with a model, and the calls that its results rest on."""

    purpose = models.CharField(max_length=50)
    subject = models.CharField(max_length=200, blank=True, db_index=True)
    identity = JSONTextField()
    job = models.ForeignKey("core.Job", null=True, on_delete=models.SET_NULL, related_name="+")
    tokens = models.BigIntegerField(default=0, help_text="Without those that the cache saved.")
    calls = models.ManyToManyField(Call, related_name="inquiries")
    began_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "inquiries"
        default_permissions = ()

    def __str__(self) -> str:
        return f"inquiry {self.pk}"
