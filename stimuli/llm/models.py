from django.db import models

from core.fields import JSONTextField


class Provider(models.Model):
    """A model that researchers may use, under the name that an administrator gave it."""

    name = models.SlugField(unique=True)
    endpoint = models.CharField(max_length=500, blank=True)
    model = models.CharField(max_length=200)

    class Meta:
        verbose_name = "language model"
        ordering = ["name"]
        default_permissions = ()  # only administrators may set where a key and a prompt are sent

    def __str__(self) -> str:
        return self.name


class Call(models.Model):
    """A prompt and its reply. It is the record, and the cache."""

    digest = models.CharField(max_length=64, unique=True)
    identity = JSONTextField()
    prompt = JSONTextField()
    reply = JSONTextField()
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
