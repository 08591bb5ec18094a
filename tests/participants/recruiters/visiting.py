"""Go through the door as a browser would."""

from django.test import Client

from participants.models import Run
from tests.support.database import Person
from tests.walk.requests import Forms

CHECK = {
    "type": "comprehension",
    "attempts": 1,
    "questions": [{"text": "Up?", "options": ["yes", "no"], "answer": "yes"}],
}


def press_start(client, landing):
    form = Forms(landing.text)
    return client.post(form.actions[0], form.fields)


def go_in(link, client=None):
    client = client or Client()
    return press_start(client, client.get(link, follow=True))


def person_at(link, client=None):
    run = Run.objects.get(token=go_in(link, client).url.split("/")[2])
    return Person(run.study, run.recruiter_id, recruiter=run.recruiter)
