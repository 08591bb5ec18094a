"""The site's language models. None of them is called, since that would cost money."""

from urllib.parse import urlsplit

from operations.doctor.findings import Findings, advice, fault, ok
from stimuli.llm.endpoint import LOOPBACK
from stimuli.llm.local import is_installed
from stimuli.llm.models import Provider
from stimuli.llm.providers import has_key


def language_models() -> Findings:
    findings = []
    for provider in (providers := Provider.objects.all()):
        address = urlsplit(provider.endpoint)
        if not (provider.endpoint or is_installed()):
            findings.append(
                fault(
                    f"'{provider}' runs on this server, which lacks PyTorch or Transformers.",
                    'In your clone, run `pip install ".[local]"`, or give it an endpoint.',
                )
            )
        elif address.scheme == "http" and address.hostname not in LOOPBACK and has_key(provider):
            findings.append(
                advice(
                    f"The key of '{provider}' crosses the network unencrypted.",
                    "Give it an endpoint that begins with https.",
                )
            )
    yield from findings or [ok("Their settings are in order." if providers else "None is set up.")]
