import io

import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from stimuli.banks import bank_items, get_bank, import_bank, install_starter_bank, update_item
from stimuli.models import BankItem
from stimuli.recorded import advice_records

pytestmark = pytest.mark.django_db

HEADER = "id,question,A,B,answer,ai_answer,ai_confidence,accepted"


@pytest.fixture
def bank(table_file):
    rows = ['q1,"Über\nwhat?",x,"say ""y""",A,B,0.123456789,', "q2,How high?,,,3.5,4,,"]
    return import_bank(table_file(HEADER, *rows), name="quiz").bank


def browse(client, bank, **query):
    return client.get(reverse("admin:stimuli_bank_change", args=[bank.pk]), query)


def edit(client, bank, code="q1"):
    item = bank.items.get(code=code)
    return client.get(reverse("admin:stimuli_bank_item", args=[bank.pk, item.pk]))


def save(page, **changes):
    """Submit the form as a browser would, with these fields changed."""
    shown = {f.name: f.value().replace("\n", "\r\n") for f in page.context["form"] if f.value()}
    return page.client.post(page.request["PATH_INFO"], shown | changes, follow=True)


def picture(colour):
    saved = io.BytesIO()
    PIL.Image.new("RGB", (4, 4), colour).save(saved, "PNG")
    return SimpleUploadedFile(f"{colour}.png", saved.getvalue())


@pytest.mark.parametrize(
    ("words", "found"),
    [("üBER", ["q1"]), ('"y"', ["q1"]), ("HIGH how", ["q2"]), ("high what", []), ("%\0", [])],
)
def test_a_search_finds_items_that_hold_every_word(admin_client, bank, words, found):
    listing = browse(admin_client, bank, q=words).context["listing"]
    assert [item.code for item in listing.items] == found


def test_a_search_covers_extra_columns_but_not_their_names(admin_client, table_file):
    rows = ["p1,It may.,up,Sorry: it is.,", "p2,It is.,down,It may.,Überall"]
    bank = import_bank(table_file("id,question,answer,rewrite,site", *rows), name="pairs").bank
    for words, found in {"sorry may": ["p1"], "überall": ["p2"], "rewrite": []}.items():
        listing = browse(admin_client, bank, q=words).context["listing"]
        assert [item.code for item in listing.items] == found


def test_a_large_bank_takes_few_queries(admin_client, bank, django_assert_max_num_queries):
    BankItem.objects.bulk_create(
        BankItem(bank=bank, position=at, code=f"n{at}", question="More?", answer="1")
        for at in range(2, 1010)
    )
    for query, count in [({"page": 41}, "1,010."), ({"page": 41, "q": "more"}, "1,008 found")]:
        with django_assert_max_num_queries(9):
            page = browse(admin_client, bank, **query)
        assertContains(page, f"of {count}")
        assert page.context["listing"].items[-1].code == "n1009"
    with django_assert_max_num_queries(6):
        edit(admin_client, bank)


def test_saving_without_a_change_changes_nothing(admin_client, bank):
    before = bank_items("quiz")
    for code in ["q1", "q2"]:
        assertContains(save(edit(admin_client, bank, code)), "Saved the item")
    assert bank_items("quiz") == before


def test_edits_are_read_as_an_import_reads_them(admin_client, bank):
    changes = {"C": " z ", "answer": "C", "ai_confidence": "0,85", "extra-0": "zed"}
    assertContains(save(edit(admin_client, bank), **changes), "keep their frozen copy")
    save(edit(admin_client, bank, "q2"), answer="4,5", ai_answer="", ai_confidence="70")

    first, second = bank_items("quiz")
    assert (first.options["C"], first.answer, first.ai_confidence) == ("z", "C", 0.85)
    assert first.extra == {"accepted": "zed"}
    assert (second.answer, second.ai_answer, second.ai_confidence) == ("4.5", None, 0.7)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"question": " "}, "question"),
        ({"question": "a\0"}, "question"),
        ({"D": "late"}, "C"),
        ({"B": ""}, "B"),
        ({"A": "", "B": ""}, "A"),
        ({"answer": ""}, "answer"),
        ({"ai_answer": "C"}, "ai_answer"),
        ({"ai_confidence": "120%"}, "ai_confidence"),
        ({"new_image": SimpleUploadedFile("a.svg", b"<svg/>")}, "new_image"),
    ],
)
def test_a_mistake_stands_beside_its_field(admin_client, bank, changes, field):
    before = bank_items("quiz")
    page = save(edit(admin_client, bank), topic="<i>Typed", **changes)
    assert list(page.context["form"].errors) == [field]
    assertContains(page, "&lt;i&gt;Typed")
    assert bank_items("quiz") == before


def test_two_editors_keep_each_others_changes(admin_client, bank):
    mine, theirs = edit(admin_client, bank), edit(admin_client, bank)
    save(theirs, question="Theirs?", C="z")
    mine = save(mine, topic="Mine")
    assertContains(mine, "Someone else saved this item")
    assert bank_items("quiz")[0].topic == ""

    save(mine)
    item = bank_items("quiz")[0]
    assert (item.question, item.options["C"], item.topic) == ("Theirs?", "z", "Mine")


def test_a_stale_item_is_not_stored(bank):
    stored = bank.items.get(code="q1")
    assert update_item(stored, stored.to_item().model_copy(update={"topic": "first"}))
    assert not update_item(stored, stored.to_item().model_copy(update={"topic": "second"}))
    assert bank_items("quiz")[0].topic == "first"


def test_an_edit_does_not_land_on_a_replaced_bank(admin_client, bank, table_file):
    page = edit(admin_client, bank)
    import_bank(table_file(HEADER, "q1,New?,x,y,A,,,"), name="quiz")
    assertContains(save(page, question="Old?"), "imported again")
    assert bank_items("quiz")[0].question == "New?"


def test_an_image_is_uploaded_replaced_and_removed(admin_client, bank, media_root):
    for colour in ["red", "blue"]:
        save(edit(admin_client, bank), new_image=picture(colour), question="")
        item = bank_items("quiz")[0]
        assert (media_root / item.image).read_bytes() == picture(colour).read()
        assert item.extra["image_file"] == f"{colour}.png"

    assertContains(save(edit(admin_client, bank), remove_image="on"), "Write the question")
    save(edit(admin_client, bank), remove_image="on", question="Back?")
    assert bank_items("quiz")[0].image is None
    assert len(list(media_root.iterdir())) == 2  # frozen studies may point to them


def test_a_viewer_cannot_edit(admin_client, staff, bank):
    page = edit(admin_client, bank)
    page.client = staff("view_bank")
    assertNotContains(browse(page.client, bank), page.request["PATH_INFO"])
    assert save(page, topic="Mine").status_code == 403


def test_the_advice_is_scored_and_follows_edits(admin_client, table_file):
    rows = ["1,a,x,y,A,A,0.75,", "2,b,x,y,A,B,0.75,", "3,c,x,y,A,B,0.25,", "4,d,x,y,A,,0.9,"]
    rows += ["5,e,,,Cusco,qosqo!,0.95,Qosqo", "6,f,,,4,4.0,,"]
    bank = import_bank(table_file(HEADER, *rows), name="quiz").bank
    page = browse(admin_client, bank)
    [record] = page.context["records"]
    assert (record.advised, record.rated, record.accuracy) == (5, 4, 0.6)
    assert (record.ece, record.auroc) == pytest.approx(((0.5 + 0.25 + 0.05) / 4, 3.5 / 4))
    assertContains(page, '<circle cx="75.0" cy="50.0"')

    assert save(edit(admin_client, bank, "2"), ai_answer="A").context["records"][0].accuracy == 0.8


def test_what_cannot_be_measured_is_not_given_a_number(admin_client, table_file):
    for row, text in [("1,a,x,y,A,A,,", "no confidences"), ("1,a,x,y,A,A,1,", "both right and")]:
        bank = import_bank(table_file(HEADER, row), name="quiz").bank
        assertContains(browse(admin_client, bank), text)
    bank = import_bank(table_file(HEADER, "1,a,x,y,A,,,"), name="quiz").bank
    assertNotContains(browse(admin_client, bank), "The recorded advice")


def test_the_starter_banks_score_as_documented():
    names = map(install_starter_bank, ["starter", "starter-open"])
    assert [advice_records(get_bank(name))[0].right for name in names] == [42, 32]
