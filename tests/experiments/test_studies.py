import pytest

from experiments.models import FrozenBank, Study
from experiments.studies import close_study, load_study, new_study, open_study, pause_study
from participants.bots import run_bots
from relylab.errors import UserError
from stimuli.banks import import_bank
from tests.support.database import Person, draft, opened
from tests.support.studies import advice, study_text

pytestmark = pytest.mark.django_db


def import_six(tmp_path, question, answer, name="six"):
    rows = [f"{question} {number},yes,no,{answer}" for number in range(6)]
    (tmp_path / "six.csv").write_text("\n".join(["question,A,B,answer", *rows]))
    import_bank(tmp_path / "six.csv", name=name)


def test_an_edit_in_mid_run_changes_nothing_for_those_who_have_begun(tmp_path):  # F18
    def text(accuracy):
        adviser = {"kind": "simulated", "accuracy": accuracy}
        return study_text(advice(bank="six", trials=6), advisers={"ai": adviser})

    import_six(tmp_path, "Old", "A")
    study = open_study(load_study(text(1), "s.yaml").study)
    early = Person(study, "early")
    for _ in range(8):
        early.act(answer="A", confidence=0.5)

    import_six(tmp_path, "New", "B")
    study = load_study(text(0), "s.yaml").study
    later = Person(study, "later")

    assert early.screen["number"] == 5
    assert early.screen["item"]["question"].startswith("Old")
    assert later.screen["item"]["question"].startswith("New")
    for person, truth, points, number in [(early, "A", 1, 1), (later, "B", 0, 2)]:
        rows = [trial.data for trial in person.answer_all("A").run.trials.all()]
        assert [(row["truth"], row["advice"], row["points"]) for row in rows] == [
            (truth, "A", points)
        ] * 6
        assert person.run.version.number == number


def test_a_new_import_reaches_an_open_study_only_when_it_is_opened_again(tmp_path):
    import_six(tmp_path, "Old", "A")
    study = opened(advice(bank="six", flow="never", adviser=None))
    import_six(tmp_path, "New", "A")
    assert Person(study, "before").screen["item"]["question"].startswith("Old")
    assert Person(open_study(study), "after").screen["item"]["question"].startswith("New")


def test_the_same_content_is_the_same_version():
    study = opened()
    first = study.version
    commented = load_study("# A comment\n" + study.text, "other.yaml").study
    assert open_study(pause_study(commented)).version == first
    assert load_study(study_text(advice(trials=4)), "s.yaml").study.version.number == 2
    assert FrozenBank.objects.count() == 1


@pytest.mark.parametrize("step", [advice(trials=1000), advice(bank="lost"), advice(trails=2)])
def test_a_bad_edit_of_an_open_study_changes_nothing(step):
    study = opened()
    with pytest.raises(UserError, match=r"edit\.yaml, line"):
        load_study(study_text(step, title="Changed"), "edit.yaml")
    stored = Study.objects.get()
    assert (stored.title, stored.text, stored.version) == (study.title, study.text, study.version)


def test_a_draft_may_wait_for_its_bank_but_cannot_open_without_it():
    loaded = load_study(study_text(advice(bank="later")), "s.yaml")
    assert "there is no bank 'later'" in loaded.problems[0]
    with pytest.raises(UserError, match="there is no bank 'later'"):
        open_study(loaded.study)
    assert Study.objects.get().status == "draft"


def test_a_draft_cannot_be_closed():
    with pytest.raises(UserError, match="never been opened"):
        close_study(draft())


@pytest.mark.parametrize(
    ("preset", "slug", "message"),
    [
        ("judge-adviser", "new", "Did you mean 'judge-advisor'?"),
        ("judge-advisor", "My Study", "A slug is up to 50"),
        ("judge-advisor", "study", "already a study 'study'"),
    ],
)
def test_a_bad_new_study_is_refused(preset, slug, message):
    draft()
    with pytest.raises(UserError, match=message):
        new_study(preset, slug=slug)
    assert Study.objects.count() == 1


@pytest.mark.parametrize("preset", ["judge-advisor", "calibration-gap"])
def test_a_preset_fits_itself_to_a_small_bank_with_no_advice(tmp_path, preset):
    import_six(tmp_path, "Question", "A", name="Exam: #2")
    loaded = new_study(preset, slug="007", bank="Exam: #2")
    assert "has 4 trials" in loaded.notes[0]
    assert "adviser is simulated" in loaded.notes[1]
    assert list(run_bots(open_study(loaded.study), 3, seed=1)) == ["completed"] * 3
