"""A Hugging Face model that runs in this process. It needs the extra `local`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from relylab.errors import UserError
from stimuli.llm.chat import Prompt, Reply

if TYPE_CHECKING:
    from stimuli.llm.decoding import Decoder

NOT_INSTALLED = (
    "A local model needs PyTorch and Transformers, which relylab leaves out unless asked. "
    'In your clone of relylab, run: pip install ".[local]"'
)


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


@dataclass(frozen=True)
class LocalModel:
    """Its weights load at the first prompt, so work that the cache holds never waits for them."""

    model: str
    """A name on the Hugging Face Hub, or a folder."""
    at_once = 1
    batch = 20

    def __post_init__(self) -> None:
        if not is_installed():
            raise UserError(NOT_INSTALLED)

    @property
    def identity(self) -> dict[str, object]:
        return {"local": True, "model": self.model, "revision": self._revision}

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        return self._decoder.complete(prompts)

    @cached_property
    def _revision(self) -> str:
        """The Hub's commit, or a folder's fingerprint: new weights must not get old replies."""
        if (folder := Path(self.model)).is_dir():
            files = [(file.name, file.stat()) for file in sorted(folder.glob("*.*"))]
            marks = [(name, about.st_size, int(about.st_mtime)) for name, about in files]
            return sha256(repr(marks).encode()).hexdigest()[:40]

        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.model, "config.json")).parent.name
        except (OSError, ValueError) as error:
            raise UserError(
                f"'{self.model}' is no folder, and no model of that name could be fetched from "
                "Hugging Face. Names look like HuggingFaceTB/SmolLM2-135M-Instruct. If it is "
                "right, check the connection, and set HF_TOKEN for a model that needs a login."
            ) from error

    @cached_property
    def _decoder(self) -> "Decoder":
        from stimuli.llm.decoding import Decoder

        return Decoder(self.model, self._revision)
