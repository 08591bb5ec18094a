"""Editing in the admin shows what would change, and never overwrites a colleague."""

import html

import pytest
from django.utils import timezone

from experiments.editing import Line, difference
from experiments.models import Study
from experiments.studies import pause_study
from stimuli.models import Bank, BankItem
from tests.support.database import draft, opened

pytestmark = pytest.mark.django_db


class Editor:
    """Sends back the hidden fields of the page that it last got, as a browser would."""

    def __init__(self, client, study):
        self.client, self.path = client, f"/admin/experiments/study/{study.pk}/edit/"
        self.page = client.get(self.path)

    def save(self, text):
        hidden = {field.name: field.value() for field in self.page.context["form"].hidden_fields()}
        self.page = self.client.post(self.path, hidden | {"text": text.replace("\n", "\r\n")})
        return html.unescape(self.page.text)


def retitled(study, title):
    return study.text.replace(study.title, title)


def test_an_open_study_changes_only_once_those_very_changes_were_shown(admin_client):
    study = opened(title="First")
    BankItem.objects.filter(position=1).update(question="Reworded")
    Bank.objects.update(edited_at=timezone.now())  # as every import or edit does
    editor = Editor(admin_client, study)

    page = editor.save(retitled(study, "<b>Second"))
    assert "<b>Second" not in editor.page.text
    assert "<b>Second" in page.partition("<ins>")[2].partition("</ins>")[0]
    assert "The bank 'starter' has changed. Items: 1 edited." in page
    assert "Check your changes" in editor.save(retitled(study, "Third"))
    assert study.versions.count() == 1

    editor.save(retitled(study, "Third"))
    assert (Study.objects.get().title, study.versions.count()) == ("Third", 2)


def test_the_second_of_two_editors_sees_what_saving_would_undo(admin_client):
    study = draft(title="First")
    ann, bo = Editor(admin_client, study), Editor(admin_client, study)
    ann.save(retitled(study, "Anns"))

    page = bo.save(retitled(study, "Bos"))

    assert Study.objects.get().title == "Anns"
    assert "Someone else saved this study meanwhile" in page
    assert "Anns" in page.partition("<del>")[2].partition("</del>")[0]
    assert "Bos" in page.partition("<textarea")[2]
    bo.save(retitled(study, "Bos"))
    assert Study.objects.get().title == "Bos"


def test_a_paused_study_says_what_resuming_would_publish(admin_client):
    study = pause_study(opened())
    path = f"/admin/experiments/study/{study.pk}/change/"
    assert "will publish changes" not in admin_client.get(path).text
    BankItem.objects.filter(position=1).delete()
    Bank.objects.update(edited_at=timezone.now())
    assert "has changed. Items: 1 removed." in admin_client.get(path).text


def test_a_difference_numbers_each_line_by_its_own_text():
    assert difference("a\nb\nc\nd\ne\n", "a\nb\nc\nx\nd\n") == [
        [
            *(Line("kept", 2, "b"), Line("kept", 3, "c"), Line("added", 4, "x")),
            *(Line("kept", 5, "d"), Line("removed", 5, "e")),
        ]
    ]
    assert difference("a\n", "a") == []
