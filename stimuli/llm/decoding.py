"""Generate replies with PyTorch. Only `stimuli.llm.local` imports this, and only when it must.

Transformers' `generate` draws a whole batch from one random stream and applies the model's own
defaults, such as a penalty on repetition. Here a reply depends on its prompt alone.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from relylab.errors import UserError
from stimuli.llm.chat import ALTERNATIVES, Prompt, Reply, by_spelling
from stimuli.llm.cleaning import cleaned


@dataclass
class Draft:
    """A reply in the making."""

    prompt: Prompt
    read: tuple[int, ...] = ()
    written: list[int] = field(default_factory=list)
    first_token: dict[str, float] | None = None
    has_answered: bool = False
    problem: str = ""

    @cached_property
    def chance(self) -> torch.Generator:
        return torch.Generator().manual_seed(self.prompt.seed)

    def choose(self, logits: torch.Tensor) -> int:
        if not self.prompt.temperature:
            return int(logits.argmax())
        shares = (logits / self.prompt.temperature).softmax(-1)
        if self.prompt.top_p is not None:
            ranked, order = shares.sort(descending=True)
            beyond = ranked.cumsum(-1)[:-1] >= self.prompt.top_p
            shares[order[1:][beyond]] = 0
        return int(torch.multinomial(shares, 1, generator=self.chance))


class Decoder:
    def __init__(self, name: str, revision: str) -> None:
        logging.disable_progress_bar()
        self.name = f"{name}@{revision[:12]}"
        # A model's own code is never run, and neither is a pickle.
        source = {"revision": revision, "trust_remote_code": False}
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name, **source)
            self.network = AutoModelForCausalLM.from_pretrained(
                name, dtype=torch.float32, use_safetensors=True, **source
            )
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise UserError(f"The model '{name}' could not be loaded. {reason}") from error
        if not self.tokenizer.chat_template:
            raise UserError(f"'{name}' has no chat template. Choose its Instruct or Chat version.")
        ends = self.network.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self.context = getattr(self.network.config, "max_position_embeddings", None)

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        drafts = [self._begin(prompt) for prompt in prompts]
        if possible := [draft for draft in drafts if not draft.problem]:
            with torch.inference_mode():
                self._write(possible)
        return [self._reply(draft) for draft in drafts]

    def _begin(self, prompt: Prompt) -> Draft:
        try:
            read = self.tokenizer.apply_chat_template(
                [message.model_dump() for message in prompt.messages],
                add_generation_prompt=True,
                enable_thinking=False,  # or the first token would open a reasoning trace
                return_dict=False,
            )
        except TemplateError as error:
            return Draft(prompt, problem=f"The model's chat template refused the prompt: {error}")
        if self.context and (needed := len(read) + prompt.max_tokens) > self.context:
            problem = f"It needs {needed:,} tokens, and the model holds {self.context:,}."
            return Draft(prompt, problem=problem)
        return Draft(prompt, tuple(read))

    def _write(self, drafts: list[Draft]) -> None:
        # Samples of one prompt share its reading, which is most of the work.
        distinct = list(dict.fromkeys(draft.read for draft in drafts))
        rows = [distinct.index(draft.read) for draft in drafts]
        width = max(map(len, distinct))
        tokens = torch.tensor([[0] * (width - len(read)) + list(read) for read in distinct])
        mask = torch.tensor([[0] * (width - len(read)) + [1] * len(read) for read in distinct])
        cache = None
        while True:
            output = self.network(
                input_ids=tokens,
                attention_mask=mask,
                position_ids=(mask.cumsum(-1) - 1).clamp(min=0)[:, -tokens.shape[1] :],
                cache=cache,
                use_cache=True,
                logits_to_keep=1,
            )
            going = []
            for draft, row in zip(drafts, rows, strict=True):
                logits = output.logits[row, -1]
                token = draft.choose(logits)
                if draft.prompt.scored and not draft.has_answered:
                    self._watch(draft, token, logits)
                draft.written.append(token)
                if token not in self.ends and len(draft.written) < draft.prompt.max_tokens:
                    going.append((draft, row))
            if not going:
                return
            drafts, kept = [draft for draft, _ in going], [row for _, row in going]
            cache, rows = output.cache, list(range(len(drafts)))
            if kept != list(range(len(mask))):
                cache.reorder_cache(torch.tensor(kept))
            tokens = torch.tensor([draft.written[-1:] for draft in drafts])
            mask = torch.cat([mask[kept], torch.ones_like(tokens)], dim=1)

    def _watch(self, draft: Draft, token: int, logits: torch.Tensor) -> None:
        """Keep the first token's probabilities, until the answer's own token comes."""
        so_far = self.tokenizer.decode(draft.written)
        draft.has_answered = draft.prompt.is_answered_by(self.tokenizer.decode(token), after=so_far)
        if draft.has_answered or not draft.written:
            draft.first_token = self._score(logits, draft.prompt.scored)

    def _score(self, logits: torch.Tensor, scored: Sequence[str]) -> dict[str, float]:
        """The likeliest tokens, as an endpoint gives them, and every spelling of those wanted."""
        logs = logits.double().log_softmax(-1)
        likeliest = logs.topk(ALTERNATIVES).indices.tolist()
        wanted = [token for word in scored for token in self._spellings.get(word.strip(), [])]
        tokens = dict.fromkeys([*likeliest, *wanted])
        return by_spelling((self.tokenizer.decode([token]), float(logs[token])) for token in tokens)

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        spellings = defaultdict(list)
        words = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        for token, word in enumerate(words):
            spellings[word.strip()].append(token)
        return spellings

    def _reply(self, draft: Draft) -> Reply:
        if draft.problem:
            return Reply(outcome="failed", problem=draft.problem, model=self.name)
        text = cleaned(self.tokenizer.decode(draft.written, skip_special_tokens=True))
        return Reply(
            outcome="answered" if text else "empty",
            text=text,
            cut_short=draft.written[-1] not in self.ends,
            first_token=draft.first_token,
            tokens=len(draft.read) + len(draft.written),
            model=self.name,
            problem="" if text else "The reply was empty.",
            raw=self.tokenizer.decode(draft.written),
        )
