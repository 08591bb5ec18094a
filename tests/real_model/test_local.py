"""Our own decoding, beside Transformers' and beside itself in other company."""

from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from transformers import AutoModelForCausalLM, AutoTokenizer

from relylab.errors import UserError
from stimuli.llm.chat import Prompt
from stimuli.llm.local import LocalModel

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = ["Hi", "What is the capital of France? Reply with one word.", "Name a colour, and no more."]


@pytest.fixture(scope="module")
def model():
    return LocalModel(NAME)


def test_a_padded_batch_gives_what_transformers_gives_for_each_prompt_alone(model):
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    network = AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")
    prompts = [
        Prompt.of(text, max_tokens=most, scored=["A"])
        for text, most in zip(TEXTS, [2, 16, 8], strict=True)
    ]
    for prompt, reply in zip(prompts, model.complete(prompts), strict=True):
        read = tokenizer.apply_chat_template(
            prompt.model_dump()["messages"], add_generation_prompt=True, return_tensors="pt"
        )
        [whole] = network.generate(**read, max_new_tokens=prompt.max_tokens, do_sample=False)
        assert reply.raw == tokenizer.decode(whole[read["input_ids"].shape[1] :])
        assert reply.tokens == len(whole)
        logs = network(**read).logits[0, -1].log_softmax(-1).tolist()
        for spelling in ("A", " A"):
            [token] = tokenizer.encode(spelling)
            assert reply.first_token[spelling] == pytest.approx(logs[token], abs=1e-3)


def test_a_sample_depends_on_its_seed_and_not_on_its_company(model):
    samples = [
        Prompt.of(text, max_tokens=6, temperature=1.5, top_p=0.9, sample=sample, scored=["A"])
        for text in TEXTS[:2]
        for sample in range(3)
    ]
    together = model.complete(samples)
    assert [each.raw for each in together] == [model.complete([s])[0].raw for s in samples]
    assert len({each.raw for each in together[:3]}) > 1
    [cold] = model.complete([Prompt.of(TEXTS[0], max_tokens=1, scored=["A"])])
    assert together[0].first_token == pytest.approx(cold.first_token, abs=1e-3)


def test_a_prompt_that_is_too_long_fails_alone(model):
    replies = model.complete([Prompt.of(text, max_tokens=1) for text in ("word " * 9000, "Hi")])
    assert [reply.outcome for reply in replies] == ["failed", "answered"]
    assert "the model holds 8,192" in replies[0].problem


def test_a_folder_serves_as_well_as_a_name(model, tmp_path):
    prompts = [Prompt.of("Hi", max_tokens=3)]
    folder = Path(hf_hub_download(NAME, "config.json")).parent
    assert LocalModel(str(folder)).complete(prompts)[0].raw == model.complete(prompts)[0].raw
    with pytest.raises(UserError, match="could not be loaded"):
        LocalModel(str(tmp_path)).complete(prompts)
    with pytest.raises(UserError, match="is no folder"):
        LocalModel(str(tmp_path / "missing")).complete(prompts)
