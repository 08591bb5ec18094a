"""A model behind the OpenAI chat-completions protocol."""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.cleaning import cleaned


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    at_once: int = 4
    seconds: float = 120
    cap_field: str = "max_tokens"
    batch = 1

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.url, "model": self.model}

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        return [self._complete(prompt) for prompt in prompts]

    async def stream(self, prompt: Prompt) -> AsyncIterator[str | Reply]:
        """The cleaned text so far, each time that it grows, and last the `Reply`.

        It tries once, and never raises: whatever goes wrong is a reply that `failed`.
        """
        text = ""
        try:
            async with (
                httpx.AsyncClient() as client,
                client.stream("POST", **self._request(prompt, stream=True)) as response,
            ):
                response.raise_for_status()
                async for line in response.aiter_lines():
                    if line == "data: [DONE]":
                        yield Reply(outcome="answered", text=cleaned(text), raw=text)
                        return
                    if line.startswith("data: "):
                        for choice in json.loads(line[6:])["choices"]:
                            text += choice["delta"].get("content") or ""
                        yield cleaned(text)
        except httpx.HTTPError:
            pass
        yield Reply(outcome="failed", problem="The reply broke off.", raw=text)

    def _complete(self, prompt: Prompt) -> Reply:
        response = httpx.post(**self._request(prompt)).raise_for_status()
        choice = (body := response.json())["choices"][0]
        text = cleaned(choice["message"]["content"] or "")
        tokens = (choice.get("logprobs") or {}).get("content")
        refused = choice["message"].get("refusal")
        return Reply(
            outcome="refused" if refused else "answered" if text else "empty",
            text=text,
            cut_short=choice["finish_reason"] == "length",
            first_token=tokens and {t["token"]: t["logprob"] for t in tokens[0]["top_logprobs"]},
            tokens=body["usage"]["total_tokens"],
            model=body["model"],
            raw=response.text,
        )

    def _request(self, prompt: Prompt, **more: object) -> dict[str, Any]:
        body = prompt.model_dump(exclude={"sample", "scored"}, exclude_none=True)
        body |= {"model": self.model, "seed": prompt.seed, **more}
        body |= {"logprobs": True, "top_logprobs": 20} if prompt.scored else {}
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        url = f"{self.url.rstrip('/')}/chat/completions"
        return {"url": url, "json": body, "headers": headers, "timeout": self.seconds}
