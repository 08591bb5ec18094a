from html import unescape

from django.urls import reverse

from core import audit
from tests.support.database import Person
from tests.support.jobs import perform_all
from tests.support.teams import client_of

TERMS = {
    "name": "Questions with an AI",
    "description": "Answer some questions.",
    "places": 2,
    "minutes": 10,
    "currency": "GBP",
    "reward": "1.15",
}


class Desk:
    """A researcher at a study's pages. Methods return the text of the page that they end on."""

    def __init__(self, study, user):
        self.study, self.client = study, client_of(user)

    def address(self, name):
        name = name if name == "recruit" else f"prolific_{name}"
        return reverse(f"admin:study_{name}", args=[self.study.pk])

    def get(self, page="recruit", /, **query):
        return unescape(self.client.get(self.address(page), query, follow=True).text)

    def post(self, page, /, **data):
        response = self.client.post(self.address(page), data)
        perform_all()
        if response.status_code == 302:
            response = self.client.get(response.url, follow=True)
        return unescape(response.text)

    @property
    def history(self):
        return [deed.text for deed in audit.history(self.study)]


def arrive(study, submission, session=None):
    params = {"SESSION_ID": session or submission["id"]}
    return Person(study, submission["participant_id"], recruiter="prolific", params=params)


def finish(person):
    person.act(agree=True)
    person.answer_all()
    person.run.refresh_from_db()
    return person
