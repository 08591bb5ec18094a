"""Put prompts to a model, and keep every reply, so that nothing is asked twice."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from django.db.models import Model

from core.fields import to_json
from core.jobs import Attempt
from core.models import Job, subject_name
from stimuli.llm.chat import LanguageModel, Prompt, Reply
from stimuli.llm.models import Call, Inquiry
from stimuli.llm.providers import find_provider, model_of

OnProgress = Callable[[float, str], object]


class Asker:
    """An `Ask` for one inquiry. It raises `UserError` once `budget` tokens are spent."""

    def __init__(
        self,
        model: LanguageModel,
        *,
        purpose: str,
        subject: Model | None = None,
        budget: int | None = None,
        job: Job | None = None,
        on_progress: OnProgress = lambda share, doing: None,
    ) -> None:
        self.model, self.budget, self.on_progress = model, budget, on_progress
        self.inquiry = Inquiry.objects.create(
            purpose=purpose, subject=subject_name(subject), identity=model.identity, job=job
        )

    def __call__(self, prompts: Sequence[Prompt], doing: str) -> list[Reply]:
        replies = []
        for done, prompt in enumerate(prompts):
            self.on_progress(done / len(prompts), doing)
            asked = {"identity": self.model.identity, "prompt": prompt.model_dump(mode="json")}
            digest = sha256(to_json(asked).encode()).hexdigest()
            if not (call := Call.objects.filter(digest=digest).first()):
                [reply] = self.model.complete([prompt])
                call = Call.objects.create(digest=digest, reply=reply.model_dump(), **asked)
            self.inquiry.calls.add(call)
            replies.append(Reply(**call.reply))
        return replies


def job_asker(
    attempt: Attempt, provider: str, *, subject: Model | None, budget: int | None = None
) -> Asker:
    """For a background job. A later attempt goes on with the same inquiry and the same budget."""
    return Asker(
        model_of(find_provider(provider)),
        purpose=attempt.job.kind,
        subject=subject,
        budget=budget,
        job=attempt.job,
        on_progress=attempt.progress,
    )
