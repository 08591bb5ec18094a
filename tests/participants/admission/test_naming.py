"""Which studies a researcher may name, and the builder's forms."""

import html
import re

import pytest

from core.models import Membership, Role, subject_name
from experiments.editing import edit_study
from experiments.models import Study
from experiments.studies import copy_study, create_study
from relylab.errors import UserError
from tests.experiments.builder.page import Page, data_of
from tests.support.studies import CONSENT, DEBRIEF, study_text
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db


def text(slug, **entry):
    return study_text(CONSENT, DEBRIEF, slug=slug, **{"entry": entry} if entry else {})


def create(by, slug, **entry):
    return create_study(text(slug, **entry), "study.yaml", by=by).study


def invite(name, study, role):
    user = researcher(name)
    Membership.objects.create(user=user, subject=subject_name(study), role=role)
    return user


def test_anothers_study_is_refused_just_like_one_that_does_not_exist():
    create(researcher("ben"), "bens")
    ann, said = researcher("ann"), set()
    for slug in ("bens", "nobodys"):
        with pytest.raises(UserError, match="you have no such study") as refusal:
            create(ann, "anns", exclude_studies=[slug])
        said.add(str(refusal.value).replace(slug, ""))
    assert len(said) == 1
    assert not Study.objects.filter(slug="anns").exists()
    with pytest.raises(UserError, match="you have no such study"):
        edit_study(create(ann, "anns"), text("anns", require_studies=["bens"]), by=ann)


def test_a_follow_up_takes_the_right_to_see_ids():
    viewer = invite("viewer", create(researcher("ben"), "bens"), Role.VIEWER)
    create(viewer, "one", exclude_studies=["bens"])
    with pytest.raises(UserError, match="who is who"):
        create(viewer, "two", follow_up={"of": "bens"})


def test_a_colleague_keeps_a_rule_but_cannot_take_it_further():
    ben = researcher("ben")
    create(ben, "private")
    shared = create(ben, "shared", exclude_studies=["private"])
    editor = invite("editor", shared, Role.EDITOR)
    edit_study(shared, text("shared", exclude_studies=["private"], phones=False), by=editor)
    with pytest.raises(UserError, match="who is who"):
        edit_study(shared, text("shared", follow_up={"of": "private"}), by=editor)
    with pytest.raises(UserError, match="you have no such study"):
        copy_study(shared, slug="copy", by=editor)


def test_a_deleted_studys_slug_is_not_handed_to_another_team():
    ann = researcher("ann")
    gone = create(ann, "pilot")
    create(ann, "main", exclude_studies=["pilot"])
    gone.delete()
    with pytest.raises(UserError, match="Choose another slug"):
        create(researcher("ben"), "pilot")
    create(ann, "pilot")


def test_the_builder_offers_ones_own_studies_and_saves_the_rules():
    ann = researcher("ann")
    create(researcher("ben"), "bens"), create(ann, "pilot"), create(ann, "first")
    study = create(ann, "main")
    page = Page(client_of(ann), study, "settings/entry/")
    offered = {each["value"] for each in page.fields if each["name"] == "f.exclude_studies"}
    assert offered == {"pilot", "first"}

    page.tick("f.exclude_studies", "pilot").set("Allow phones", False).press("add f.follow_up")
    page.set("f.follow_up.of", "bens").press("Save")
    assert "you have no such study" in page.text
    page.set("f.follow_up.of", "first").set("f.follow_up.earliest_hours", "24").save()
    assert data_of(study)["entry"] == {
        "exclude_studies": ["pilot"],
        "follow_up": {"of": "first", "earliest_hours": "24"},
        "phones": "false",
    }
    tab = client_of(ann).get(f"/admin/experiments/study/{study.pk}/recruit/").text
    assert "Anyone who began <b>pilot</b>." in tab
    assert "Only a computer or a tablet." in tab


def test_screening_questions_are_added_from_the_recruit_tab_just_after_consent():
    ann = researcher("ann")
    steps = study_text(CONSENT, DEBRIEF | {"type": "instructions"}, DEBRIEF)
    study, client = create_study(steps, "study.yaml", by=ann).study, client_of(ann)
    tab = client.get(f"/admin/experiments/study/{study.pk}/recruit/").text
    page = Page(client, study, html.unescape(re.search(r'/build/(new-step/[^"]+)', tab)[1]))
    page.set("f.questions.0.text", "Drive?").set("f.questions.0.name", "drives")
    page.set("f.questions.0.options.0", "Yes").set("f.questions.0.options.1", "No")
    page.press("add f.questions.0.accept.one_of").set("f.questions.0.accept.one_of.0", "Yep")
    assert "'Yep' is not one of the options" in page.press("Save").text
    page.set("f.questions.0.accept.one_of.0", "Yes").save()
    assert data_of(study)["timeline"][1]["questions"][0]["accept"] == ["Yes"]
