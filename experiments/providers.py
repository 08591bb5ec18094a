"""Whether this site has the language models that a study lets participants write to."""

from experiments.studyfile.design import Design
from relylab.errors import suggest
from stimuli.llm.providers import provider_names


def provider_problems(design: Design) -> list[str]:
    """They stop a study from opening. Bots need no model, so these aren't faults of its file."""
    if not design.providers:
        return []
    known, streaming = provider_names(), provider_names(streaming=True)
    return [
        f"The language model '{name}' has no endpoint, and a live assistant needs one. Serve it "
        "with Ollama or llama.cpp, or choose another."
        if name in known
        else f"This site has no language model '{name}'. An administrator can add it, under "
        f"Language models. {suggest(name, streaming) if streaming else ''}".strip()
        for name in design.providers
        if name not in streaming
    ]
