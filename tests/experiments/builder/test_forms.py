import pytest

from core import audit
from experiments.builder import saving
from experiments.builder.differences import differences
from experiments.models import Study
from experiments.studies import new_study
from tests.experiments.builder.page import Page, data_of, design_of
from tests.support.database import draft, opened
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

pytestmark = pytest.mark.django_db

ARMS = {"arm": ["a", "b"]}


def settings_by_condition(study, step, setting):
    return {
        condition.name: each.variants[0].settings[setting]
        for condition in design_of(study).conditions
        for each in condition.steps
        if each.name == step
    }


def test_a_preset_becomes_a_two_by_two_and_keeps_its_comments(admin_client):
    study = new_study("judge-advisor", slug="mine").study
    page = Page(admin_client, study, "settings/factors/").press("Add a factor")
    row = "Between participants, factor 2"
    page.set("Between participants, name of factor 2", "timing").set(f"{row}, level 1", "late")
    page.press("Add a level", 1).set(f"{row}, level 2", "early").save()
    assert "Nothing differs yet between hidden/late and hidden/early" in page.text

    page = Page(admin_client, study, "steps/5/").press("vary f.flow timing")
    page.set("When advice comes, early", "with_question").save()

    flows = ["after_answer", "with_question"] * 2
    for step in ("main", "practice"):
        assert list(settings_by_condition(study, step, "flow").values()) == flows
    assert "Also changed in the step 'practice': When advice comes." in page.text
    assert "Nothing differs" not in page.text
    rows = {(row.part, row.setting): row.cells for row in differences(design_of(study)).rows}
    assert rows["main", "When advice comes"] == ["After a first answer", "With the question"] * 2
    assert len(rows) == 4
    removed = set(study.text.splitlines()) - set(Study.objects.get().text.splitlines())
    assert removed == set()


def test_a_tied_step_is_left_alone_unless_the_box_is_ticked(admin_client):
    study = new_study("metacognitive-sensitivity", slug="mine").study
    page = Page(admin_client, study, "steps/3/").set("share", False)
    page.set("Dots, Seconds", "1,5").set("Shuffle options", True).save()
    Page(admin_client, study, "steps/1/").set("Text", "New *rules*").save()

    steps = data_of(study)["timeline"]
    assert (steps[3]["dots"]["seconds"], steps[5]["dots"]["seconds"]) == ("1.5", "3")
    assert "shuffle_options" in steps[3].keys() - steps[5].keys()
    assert steps[1]["text"] == steps[2]["text"] == "New *rules*"
    assert "text: *rules" in Study.objects.get().text


def test_a_setting_varies_by_two_factors_and_stops_again(admin_client):
    study = draft(factors=ARMS | {"pay": ["low", "high"]})
    page = Page(admin_client, study, "steps/0/").press("vary f.points arm")
    page.press("vary f.points.@b pay").set("Points, b, high", "5").save()
    expected = {"a/low": "1", "a/high": "1", "b/low": "1", "b/high": "5"}
    assert settings_by_condition(study, "main", "points") == expected

    Page(admin_client, study, "steps/0/").set("Points, a", "2").press("Stop varying Points").save()
    assert data_of(study)["timeline"][0]["points"] == "2"


def test_a_control_gets_a_row_of_its_own_and_several_factors_become_nested_rows(admin_client):
    varied = {"by": ["arm", "pay"], "values": {"a": {"low": 1}}, "otherwise": 2}
    conditions = [{"levels": {"arm": "a", "pay": pay}} for pay in ("low", "high")]
    study = draft(
        advice(trials=varied),
        factors=ARMS | {"pay": ["low", "high"]},
        conditions=[*conditions, {"name": "control"}],
    )
    Page(admin_client, study, "steps/0/").set("Trials, otherwise", "4").save()
    assert settings_by_condition(study, "main", "trials") == {"a/low": 1, "a/high": 2, "control": 4}


def test_errors_stand_beside_their_fields_and_typed_work_survives(admin_client):
    study = draft(factors=ARMS)
    page = Page(admin_client, study, "steps/0/").press("vary f.trials arm")
    typed = "<b>Choose</b> {answer},\r\nplease"
    page.set("Trials, b", "many").set("Attention question", typed).set("Tolerance", "7")

    page.press("Save")

    assert page.error("Trials, b") == "This should be a whole number."
    assert page.error("Tolerance") == "This should be a share of 1, such as 0.07 for 7%."
    assert len(page.errors) == 2
    assert page.field("Attention question")["value"] == typed
    assert "<b>Choose" not in page.response.text
    assert 'id="f~points" open' in page.text
    assert Study.objects.get().text == study.text

    page.set("Trials, b", "4").set("Tolerance", "7%").set("When advice comes", "never")
    page.set("Judging the advice", "verdict").press("Save")
    assert page.error("When advice comes") == (
        "With “When advice comes: Never” there may be no advice to “Judging the advice”."
    )
    page.set("Judging the advice", "none").save()
    assert data_of(study)["timeline"][0]["tolerance"] == "0.07"


def test_trouble_with_a_bank_is_saved_and_shown_beside_its_field(admin_client):
    study = draft()
    page = Page(admin_client, study, "steps/0/").set("Trials", "9000").press("Save")
    assert data_of(study)["timeline"][0]["trials"] == "9000"
    assert "Mend this before the study can open" in page.text
    assert page.error("Trials") in Page(admin_client, study).text
    assert "9" in page.error("Trials")


def test_a_survey_is_built_row_by_row(admin_client):
    study = draft(CONSENT, DEBRIEF)
    page = Page(admin_client, study, "new-step/?type=survey").press("Add a question")
    first, second = "Questions, question 1", "Questions, question 2"
    page.set(f"{first}, Text", "Sure?").set(f"{first}, Short name", "sure")
    page.set(f"{first}, Options, option 1", "Yes, always").set(f"{first}, Options, option 2", "no")
    page.set(f"{second}, Text", "Age").set(f"{second}, Short name", "sure").set(second, "number")
    page.press(f"Move {second} up").set(f"{first}, Min", "18").press("Save")
    assert "'sure' is the name of 2 questions" in page.errors["f.questions"]

    page.set(f"{first}, Short name", "age").save()

    assert data_of(study)["timeline"][1]["questions"] == [
        {"type": "number", "text": "Age", "name": "age", "min": "18"},
        {"type": "single", "text": "Sure?", "name": "sure", "options": ["Yes, always", "no"]},
    ]
    page = Page(admin_client, study, "steps/2/").press("add f.when survey.sure")
    assert page.errors == {}
    assert page.press("Save").errors == {"f.when.0": "Fill this in, or remove it."}
    page.tick("f.when.0.one_of", "no").save()
    assert data_of(study)["timeline"][2]["when"] == {"survey.sure": ["no"]}


def test_keys_are_never_merged_or_dropped_in_silence(admin_client):
    study = draft(survey({"type": "single", "name": "q", "options": {"a": "A", "b": "B"}}))
    options = "Questions, question 1, Options"
    page = Page(admin_client, study, "steps/0/").press("Add an option")
    page.set(f"{options}, option 3", "Not sure!").set(f"{options}, name of option 2", "a")
    assert "twice" in page.press("Save").error(f"{options}, name of option 2")

    page.set(f"{options}, name of option 2", "c").press(f"Move {options}, option 2 up").save()

    saved = data_of(study)["timeline"][0]["questions"][0]["options"]
    assert list(saved.items()) == [("c", "B"), ("a", "A"), ("not_sure", "Not sure!")]


def test_an_adviser_is_added_drawn_renamed_and_removed(admin_client):
    study = draft(factors=ARMS)
    page = Page(admin_client, study, "new-adviser/").set("Short name", "ai")
    page.set("Kind of adviser, Accuracy", "0,8").press("Save")
    assert "no other adviser" in page.error("Short name")
    assert ">80%<" in page.text
    drawn = page.set("Kind of adviser, Shift", "2").send("draw").text
    assert "“Shift” does nothing without “Calibration: Shifted”." in drawn
    page.set("Kind of adviser, Shift", "")
    page.set("Short name", "second").save()

    page = Page(admin_client, study, "advisers/ai/").set("Short name", "main-ai")
    page.press("vary f.adviser arm").set("Kind of adviser, b", "simulated").press("Save")
    page.set("Kind of adviser, b, Accuracy", "0.6").save()

    kinds = [each.advisers["main-ai"].kind for each in design_of(study).conditions]
    assert kinds == ["recorded", "simulated"]
    assert data_of(study)["timeline"][0]["adviser"] == "main-ai"
    assert "another adviser first: main." in page.press("remove-adviser main-ai").text
    page.press("remove-adviser second")
    assert list(data_of(study)["advisers"]) == ["main-ai"]


def test_markdown_is_previewed_as_participants_get_it(admin_client):
    study = draft({"type": "consent", "text": "**Yes** <script>"})
    assert (
        "<strong>Yes</strong> &lt;script&gt;" in Page(admin_client, study, "steps/0/").response.text
    )
    address = f"/admin/experiments/study/{study.pk}/build/markdown/"
    assert admin_client.post(address, {"text": "*a* <b>"}).text == "<p><em>a</em> &lt;b&gt;</p>\n"


def test_an_open_study_changes_only_after_its_difference_is_shown(admin_client):  # F18
    study = opened(CONSENT, advice(), DEBRIEF)
    page = Page(admin_client, study, "steps/1/").set("Trials", "4").press("Save")
    assert "Check your changes" in page.text
    page.set("Trials", "5").press("Save as a new version")
    assert study.versions.count() == 1
    page.press("Save as a new version").press("Move debrief up")
    assert study.versions.count() == 2

    page.press("Save as a new version")

    assert study.versions.count() == 3
    assert data_of(study)["timeline"][2]["trials"] == "5"
    assert Page(admin_client, study, "steps/2/").set("Trials", "9000").press("Save").error("Trials")
    assert study.versions.count() == 3


class TestTwoEditors:
    def test_different_settings_are_both_kept_though_the_step_has_moved(self, admin_client):
        study = draft(advice(), DEBRIEF)
        slow = Page(admin_client, study, "steps/0/")
        Page(admin_client, study, "steps/0/").set("Feedback", True).save().press("Move main down")

        assert slow.set("Trials", "7").send("show").context["form"].step_name == "main"
        slow.save()

        debrief, main = data_of(study)["timeline"]
        assert (debrief, main["feedback"], main["trials"]) == (DEBRIEF, "true", "7")

    def test_the_same_setting_is_pointed_out_first(self, admin_client):
        study = draft()
        slow = Page(admin_client, study, "steps/0/")
        Page(admin_client, study, "steps/0/").set("Trials", "5").set("Feedback", True).save()

        slow.set("Trials", "7").press("Save")

        assert "Someone else changed this while you were editing, to: 5" in slow.error("Trials")
        assert data_of(study)["timeline"][0]["trials"] == "5"
        slow.save()
        main = data_of(study)["timeline"][0]
        assert (main["trials"], main["feedback"]) == ("7", "true")

    def test_a_removed_step_comes_back_only_when_asked_twice(self, admin_client):
        study = draft(advice(), DEBRIEF)
        slow = Page(admin_client, study, "steps/0/")
        Page(admin_client, study).press("remove 0")

        assert "Someone else removed" in slow.set("Trials", "7").press("Save").text
        assert data_of(study)["timeline"] == [DEBRIEF]
        slow.save()
        assert data_of(study)["timeline"] == [advice(trials="7"), DEBRIEF]

    def test_a_stale_outline_removes_nothing(self, admin_client):
        study = draft(advice(), DEBRIEF)
        slow = Page(admin_client, study)
        Page(admin_client, study).press("Move main down")
        assert "nothing was done" in slow.press("remove 0").text
        assert len(data_of(study)["timeline"]) == 2


def test_steps_move_through_loops_and_a_move_that_breaks_the_study_is_refused(admin_client):
    study = draft(CONSENT, advice(), DEBRIEF, within={"round": ["one", "two"]})

    def played():
        return [step.name for step in design_of(study).conditions[0].steps]

    page = Page(admin_client, study).press("Move main up")
    assert "In the step 'consent': Consent comes after 'main'" in page.text
    page.press("repeat 1").press("Move debrief up")
    assert sorted(played()) == ["consent", "debrief-one", "debrief-two", "main-one", "main-two"]
    page.press("Move debrief down").press("copy 1.0").press("remove 1")
    assert played() == ["consent", "main", "main-copy", "debrief"]


class TestFactorsChange:
    @pytest.fixture
    def study(self):
        return draft(
            advice(trials={"by": "arm", "values": {"a": 1, "b": 2}}),
            advice(name="more", trials={"by": "condition", "values": {"a": 3, "b": 4}}),
            DEBRIEF | {"when": {"arm": "b"}},
            factors=ARMS,
        )

    def test_settings_follow_new_names_and_a_new_level_copies_the_last(self, admin_client, study):
        page = Page(admin_client, study, "settings/factors/").press("Add a level")
        page.set("Between participants, name of factor 1", "group")
        levels = "Between participants, factor 1, level"
        page.set(f"{levels} 1", "first").set(f"{levels} 3", "c").save()

        assert settings_by_condition(study, "main", "trials") == {"first": 1, "b": 2, "c": 2}
        assert settings_by_condition(study, "more", "trials") == {"first": 3, "b": 4, "c": 4}
        assert list(settings_by_condition(study, "debrief", "text")) == ["b", "c"]
        assert "The level 'c' starts with the settings of 'b'." in page.text

    def test_a_second_factor_splits_each_condition(self, admin_client, study):
        page = Page(admin_client, study, "settings/factors/").press("Add a factor")
        page.set("Between participants, name of factor 2", "pay").press("Add a level", 1)
        levels = "Between participants, factor 2, level"
        page.set(f"{levels} 1", "x").set(f"{levels} 2", "y").save()
        expected = {"a/x": 3, "a/y": 3, "b/x": 4, "b/y": 4}
        assert settings_by_condition(study, "more", "trials") == expected

    def test_a_factor_that_a_step_hangs_on_stays_until_that_step_goes(self, admin_client, study):
        page = Page(admin_client, study, "settings/factors/")
        page.press("Remove Between participants, factor 1").press("Save")
        assert "In the step 'debrief': 'arm' is neither a factor" in page.text

        Page(admin_client, study).press("remove 2")
        page.save()
        assert settings_by_condition(study, "main", "trials") == {"all": 1}


@pytest.mark.parametrize("base", ["", "[]", '{"type": "nothing"}'])
def test_a_post_that_is_not_the_form_changes_nothing(admin_client, base):
    study = draft()
    address = f"/admin/experiments/study/{study.pk}/build/steps/0/"
    assert admin_client.post(address, {"base": base, "do": "save"}).status_code in (400, 404)
    assert Study.objects.get().text == study.text


def test_an_edit_that_lands_while_a_form_is_being_saved_is_kept(admin_client, monkeypatch):
    study = draft(title="First")
    page = Page(admin_client, study, "steps/0/").set("Trials", "7")

    def overtaken(text, wanted):
        monkeypatch.undo()
        draft(title="Theirs")
        return saving.rewritten(text, wanted)

    monkeypatch.setattr(saving, "rewritten", overtaken)
    page.save()

    saved = data_of(study)
    assert (saved["title"], saved["timeline"][0]["trials"]) == ("Theirs", "7")


def test_a_control_joins_the_crossed_conditions_and_levels_can_then_be_renamed(admin_client):
    study = new_study("judge-advisor", slug="mine").study
    Page(admin_client, study, "settings/conditions/").save()
    assert Study.objects.get().text == study.text

    page = Page(admin_client, study, "settings/conditions/").press("Add a condition")
    page.set("Conditions, condition 3, Name", "control").save()
    assert "called Other conditions" in page.text
    page = Page(admin_client, study, "steps/5/").press("vary f.flow condition")
    page.set("When advice comes, control", "never").set("Adviser's confidence, otherwise", "bar")
    page.save()
    page = Page(admin_client, study, "settings/factors/").press("Add a level")
    page.set("Between participants, name of factor 1", "look")
    levels = "Between participants, factor 1, level"
    page.set(f"{levels} 1", "plain").set(f"{levels} 3", "new").save()

    assert "No listed condition has look: new" in page.text
    assert [(each.name, each.levels) for each in design_of(study).conditions] == [
        ("plain", {"look": "plain"}),
        ("shown", {"look": "shown"}),
        ("control", {}),
    ]
    shown = settings_by_condition(study, "main", "show_confidence")
    assert shown == {"plain": "none", "shown": "percent", "control": "bar"}
    assert list(settings_by_condition(study, "main", "flow").values())[1:] == [
        "after_answer",
        "never",
    ]


def test_a_follow_up_keeps_to_its_renamed_question_and_the_history_says_what_changed(admin_client):
    asked = survey({"type": "single", "name": "use", "options": {"a": "Never", "b": "Often"}})
    study = draft(asked, DEBRIEF | {"when": {"survey.use": "b"}})
    question = "Questions, question 1"
    page = Page(admin_client, study, "steps/0/").set(f"{question}, Short name", "usage")
    page.set(f"{question}, Options, name of option 2", "often").set("Step's name", "about").save()

    assert data_of(study)["timeline"][1]["when"] == {"about.usage": "often"}
    assert audit.history(study)[0].text == (
        "Edited the study. Changes: removed the step 'survey'; added the step 'about'; "
        "when in the step 'debrief'."
    )
