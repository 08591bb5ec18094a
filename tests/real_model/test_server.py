"""The HTTP client against llama.cpp's server, which runs the same weights as the local model."""

import asyncio
import json
import math
import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from huggingface_hub import hf_hub_download

from relylab.errors import UserError
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Prompt
from stimuli.llm.endpoint import Endpoint
from stimuli.llm.local import LocalModel
from tests.real_model.converting import convert
from tests.support.jobs import until

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "a-key-for-this-test"
QUESTIONS = [
    "Which is larger?\nA. A mouse\nB. An elephant",
    "What is the capital of France?\nA. Paris\nB. Rome",
    "Which is a colour?\nA. Tuesday\nB. Green",
    "How many legs has a spider?\nA. 8\nB. 6",
    "Which melts first?\nA. Ice\nB. Iron",
]


@pytest.fixture(scope="module")
def url(folder):
    if not (program := shutil.which(os.environ.get("TEST_LLAMA_SERVER", "llama-server"))):
        pytest.skip("llama.cpp's llama-server is neither on the PATH nor in TEST_LLAMA_SERVER")
    if not (weights := folder / "smollm2.gguf").exists():
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
            source = Path(hf_hub_download(NAME, name)).parent
        convert(source, unfinished := weights.with_suffix(".part"))
        unfinished.rename(weights)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --ctx-size 1024 --parallel 2"
    options += " --threads 1 --cache-type-k f32 --cache-type-v f32 --flash-attn off"
    options += " --top-k 0 --top-p 1 --min-p 0"  # its defaults leave samples hardly any choice

    def is_ready():
        assert server.poll() is None, f"It ended. See {log.name}"
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    command = [program, "--model", weights, *options.split()]
    with (
        (folder / "llama-server.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            until(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.fixture
def model(url):
    return Endpoint(url, "smollm2", KEY)


def share_of_a(reply):
    a, b = (
        sum(math.exp(log) for token, log in reply.first_token.items() if token.strip() == letter)
        for letter in "AB"
    )
    return a / (a + b)


@pytest.mark.django_db
def test_option_probabilities_are_those_of_the_local_model(model):
    prompts = [
        Prompt.of(f"{question}\nReply with the letter alone.", max_tokens=1, scored=("A", "B"))
        for question in QUESTIONS
    ]
    served, local = Asker(model, purpose="test")(prompts, ""), LocalModel(NAME).complete(prompts)
    gaps = [abs(share_of_a(s) - share_of_a(k)) for s, k in zip(served, local, strict=True)]
    print(f"\nThe largest gap between the two option probabilities is {max(gaps):.6f}.")
    assert max(gaps) < 0.002
    assert [(each.text, each.tokens) for each in served] == [(k.text, k.tokens) for k in local]


def test_a_streamed_reply_is_the_whole_one(model):
    prompt = Prompt.of("Describe the sea.", max_tokens=12)

    async def gather():
        return [update async for update in model.stream(prompt)]

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop running in this one
        *texts, streamed = thread.submit(asyncio.run, gather()).result()
    whole = model.ask(prompt)
    assert (streamed.text, streamed.tokens, streamed.cut_short) == (whole.text, whole.tokens, True)
    assert len(texts) > 1
    assert all(whole.text.startswith(text) for text in texts)


def test_a_seed_gives_the_same_sample_again(model):
    samples = [Prompt.of("Hi", max_tokens=6, temperature=1.5, sample=n) for n in (0, 1, 2, 3, 0)]
    texts = [reply.text for reply in model.complete(samples)]
    assert texts[0] == texts[-1]
    assert len(set(texts)) > 1


def test_its_errors_are_understood(model, url):
    reply = model.ask(Prompt.of("word " * 2000, max_tokens=1))
    assert (reply.outcome, reply.passing) == ("failed", False)
    assert "context size" in reply.problem
    with pytest.raises(UserError, match="refused the key"):
        Endpoint(url, "smollm2", "another-key").ask(Prompt.of("Hi", max_tokens=1))


@pytest.mark.django_db
def test_it_can_be_set_up_and_tried(url, cli, monkeypatch):
    monkeypatch.setenv("RELYLAB_LLM_KEY", KEY)
    cli("llm", "provider", "add", "llama", "--endpoint", url, "--model", "smollm2")
    assert json.loads(cli("llm", "provider", "try", "llama", "--json").stdout)["log_probabilities"]
