"""Clips in a bank: from the file to the store, the admin, exports and backups."""

import csv
import hashlib
import io
import shutil
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains

from analysis.psychds.dataset import DataSet
from operations.backup.saving import save as back_up
from operations.doctor import files as doctor
from operations.needed_files import files_of_banks
from relylab.errors import UserError
from stimuli.banks import bank_items, import_bank
from stimuli.models import BankItem
from stimuli.reading import read_bank
from tests.operations.doctor.said import said
from tests.stimuli.test_item_pages import browse, edit, save
from tests.support.clips import mp4, wav, webm, write_bank
from tests.support.database import Person, opened
from tests.support.studies import advice

HIGH, LOW = wav(pitch=880), wav(pitch=220)
STORED = hashlib.sha256(HIGH).hexdigest() + ".wav"


@pytest.fixture
def bank(db, tmp_path):
    return import_bank(write_bank(tmp_path, {"q1.wav": HIGH}), name="tones").bank


def test_a_zip_of_clips_needs_no_questions_and_no_ids(tmp_path):
    def read(*rows):
        with zipfile.ZipFile(tmp_path / "bank.zip", "w") as archive:
            archive.writestr("bank.csv", "\n".join(["Audio,Video,Transcript,answer", *rows]))
            archive.writestr("audio/High.WAV", HIGH)
            archive.writestr("film.webm", webm())
        with read_bank(tmp_path / "bank.zip") as reading:
            return reading

    rows = ["high.wav,,A beep.,high", "NA,film.webm,,low"]
    reading = read(*rows)
    sound, film = reading.items
    assert (sound.clip.file, sound.clip.transcript, film.clip.kind) == (STORED, "A beep.", "video")
    assert sound.extra == {"Audio": "high.wav", "Video": ""}
    assert [item.id for item in read(*rows[::-1]).items] == [film.id, sound.id]
    for note in ("line 3: the clip is VP9 in WebM", "line 3: the clip has no transcript"):
        assert note in "\n".join(reading.notes)


@pytest.mark.parametrize(
    "cell", ["yes", "https://example.org/a.mp4", "absent.mp4", "../a.mp4", "items.csv", "x" * 300]
)
def test_a_column_that_names_no_clips_stays_a_column(table_file, cell):
    with read_bank(table_file("question,answer,video,transcript", f"Q,no,{cell},T")) as reading:
        [item] = reading.items
    assert item.extra == {"video": cell, "transcript": "T"}
    assert "clip" not in item.model_dump()  # so that its digest is as it was
    assert "'video' names no audio or video file" in reading.notes[0]


def test_bad_clips_are_listed_by_row(tmp_path, table_file):
    (tmp_path / "a.wav").write_bytes(HIGH)
    (tmp_path / "b.avi").write_bytes(b"RIFF\0\0\0\0AVI LIST")
    rows = ["1,x,a.wav,", "2,x,lost.wav,", "3,x,../a.wav,", "4,x,,b.avi", "5,x,a.wav,a.wav"]
    with (
        pytest.raises(UserError) as refusal,
        read_bank(table_file("question,answer,audio,video", *rows)),
    ):
        pass
    expected = ["3: the audio 'lost.wav' wasn't found", "4: the audio '../a.wav' lies outside"]
    expected += ["5: the video 'b.avi' is AVI", "6: it names two clips"]
    listed = [line for line in str(refusal.value).splitlines() if line.startswith("  line")]
    assert all(words in line for words, line in zip(expected, listed, strict=True))


@pytest.mark.parametrize(
    ("wanted", "status", "part"),
    [
        ("", 200, slice(None)),
        ("bytes=0-0", 206, slice(1)),
        ("bytes=100-", 206, slice(100, None)),
        ("bytes=-7", 206, slice(-7, None)),
        ("bytes=5-999999", 206, slice(5, None)),
        ("bytes=999999-", 416, slice(0)),
        ("bytes=0-1,5-6", 200, slice(None)),
    ],
)
def test_any_part_of_a_clip_is_served(bank, client, wanted, status, part):
    response = client.get(f"/media/{STORED}", headers={"Range": wanted})
    assert (response.status_code, response.getvalue()) == (status, HIGH[part])
    assert (response["Content-Type"], int(response["Content-Length"])) == (
        "audio/wav",
        len(HIGH[part]),
    )


def test_the_admin_plays_replaces_and_removes_a_clip(bank, admin_client, media_root):
    assertContains(browse(admin_client, bank, q="steady"), f'src="/media/{STORED}"')
    before = bank_items("tones")
    save(edit(admin_client, bank))
    assert bank_items("tones") == before

    page = save(edit(admin_client, bank), new_clip=SimpleUploadedFile("x.mp3", b"Not sound"))
    assertContains(page, "isn&#x27;t one of MP3")
    film = SimpleUploadedFile("film.mp4", mp4(b"hvc1"))
    page = save(edit(admin_client, bank), new_clip=film, transcript="A film.", question="")
    assertContains(page, "The clip is HEVC in MP4")
    [item] = bank_items("tones")
    assert (item.clip.kind, item.clip.transcript) == ("video", "A film.")
    assert item.extra == {"audio": "film.mp4"}
    assert (media_root / item.clip.file).read_bytes() == mp4(b"hvc1")

    assertContains(save(edit(admin_client, bank), remove_clip="on"), "Write the question")
    save(edit(admin_client, bank), remove_clip="on", question="Q")
    assert [(each.clip, each.extra) for each in bank_items("tones")] == [(None, {"audio": ""})]


def test_an_upload_is_reviewed_and_then_stored(db, admin_client, tmp_path, media_root):
    (folder := tmp_path / "tones").mkdir()
    write_bank(folder, {"q1.wav": HIGH})
    with open(shutil.make_archive(folder, "zip", folder), "rb") as file:  # noqa: PTH123
        page = admin_client.post(reverse("admin:stimuli_bank_upload"), {"file": file}, follow=True)
    assertContains(page, "A &lt;b&gt;steady&lt;/b&gt; tone.")
    assert not (media_root / STORED).exists()
    sent = {"confirm": "", "name": "tones", "shown": page.context["review"].signature}
    admin_client.post(page.request["PATH_INFO"], sent)
    assert (media_root / STORED).read_bytes() == HIGH


def test_an_edit_may_not_spoil_an_explanation(db, admin_client, table_file):
    file = table_file("id,question,answer,explanation_bars", "q1,Q,no,Income: 0.4")
    bank = import_bank(file, name="bars").bank
    page = save(edit(admin_client, bank), **{"extra-0": "Income: much"})
    assertContains(page, "In the column &#x27;explanation_bars&#x27;")
    assert bank_items("bars")[0].extra == {"explanation_bars": "Income: 0.4"}


@pytest.mark.django_db(transaction=True)
def test_a_frozen_clip_is_exported_backed_up_and_missed(bank, tmp_path, media_root):
    study = opened(advice(bank="tones", trials=1))
    import_bank(write_bank(tmp_path, {"q1.wav": LOW}), name="tones")
    Person(study)
    exported = {name: b"".join(chunks) for name, chunks in DataSet(study, "live").files()}
    assert exported[f"materials/clips/{STORED}"] == HIGH
    [table] = [text for name, text in exported.items() if "items" in name and name.endswith(".csv")]
    [row] = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (row["clip"], row["files"], row["clip_length"]) == (STORED, STORED, "0.25")

    assert f"media/{STORED}" in back_up(tmp_path / "whole.zip").manifest.files
    (media_root / STORED).unlink()
    assert "lacks 1 of the banks' clips" in back_up(tmp_path / "lacking.zip").notes[0]
    assert "(open) lacks 1 clip," in said(doctor.images, "fault")


def test_needed_files_are_found_in_a_table_from_before_clips(bank, django_assert_num_queries):
    BankItem.objects.update(image="old.png")
    with django_assert_num_queries(1) as asked:
        assert files_of_banks(["id", "code", "answer", "image", "extra"]) == {"old.png"}
    assert "clip" not in asked.captured_queries[0]["sql"]
