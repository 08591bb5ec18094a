import hashlib
import io
import zipfile

import PIL.Image
import pytest
from django.urls import reverse

from relylab.errors import UserError
from relylab.tables import limits
from stimuli import images
from stimuli.banks import bank_items, import_bank

pytestmark = pytest.mark.django_db


def picture(colour, kind="PNG"):
    saved = io.BytesIO()
    PIL.Image.new("RGB", (64, 64), colour).save(saved, kind)
    return saved.getvalue()


RED = picture("red")
RED_NAME = f"{hashlib.sha256(RED).hexdigest()}.png"


def table(image):
    return f"image,image_alt,A,B,answer\n{image},A square,red,blue,A\n".encode()


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def zipped(path, files):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path.with_suffix(".zip")


@pytest.mark.parametrize("pack", [folder, zipped])
@pytest.mark.parametrize(
    ("written", "saved"),
    [
        ("red.png", "red.png"),
        ("Shapes\\RED.PNG", "shapes/red.png"),
        ("red.png", "images/red.png"),
        ("rosé.jpg", "rose\u0301.jpg"),
    ],
)
def test_images_are_stored_under_their_hash(tmp_path, media_root, pack, written, saved):
    import_bank(pack(tmp_path / "bank", {"items.csv": table(written), saved: RED}), name="shapes")
    assert bank_items("shapes")[0].image == RED_NAME
    assert {path.name: path.read_bytes() for path in media_root.iterdir()} == {RED_NAME: RED}


@pytest.mark.parametrize("pack", [folder, zipped])
@pytest.mark.parametrize("written", ["red.png", "pics/red.png"])
def test_images_may_lie_apart_from_the_table(tmp_path, pack, written):
    path = folder(tmp_path / "bank", {"items.csv": table(written)}) / "items.csv"
    import_bank(path, name="shapes", images=pack(tmp_path / "pics", {"red.png": RED}))
    assert bank_items("shapes")[0].image == RED_NAME


def test_a_folder_zipped_on_a_mac(tmp_path):
    files = {"b/items.csv": table("red.png"), "b/red.png": RED, "__MACOSX/b/._items.csv": b"\0"}
    import_bank(zipped(tmp_path / "bank", files), name="shapes")
    assert bank_items("shapes")[0].image == RED_NAME


def test_a_zip_is_unpacked_in_its_own_folder_whatever_it_is_called(tmp_path, monkeypatch):
    path = zipped(tmp_path / "bank", {"items.csv": table("red.png"), "red.png": RED})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    import_bank(path.rename(tmp_path / "...zip"), name="shapes")
    assert [left.name for left in tmp_path.iterdir()] == ["...zip"]


def test_replacing_a_bank_keeps_its_old_images(tmp_path, media_root):  # F18
    for content in (RED, picture("blue", "JPEG")):
        import_bank(folder(tmp_path, {"items.csv": table("a.png"), "a.png": content}), name="b")
    assert bank_items("b")[0].image.endswith(".jpg")
    assert (media_root / RED_NAME).read_bytes() == RED


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("absent.png", "wasn't found"),
        ("cut.png", "is damaged"),
        ("drawing.svg", "Save it as PNG or JPEG"),
        ("../secret.png", "lies outside"),
        ("C:\\pics\\red.png", "lies outside"),
        ("link.png", "lies outside"),
    ],
)
def test_a_bad_image_stops_the_import(tmp_path, media_root, written, message):  # F12
    files = {
        "items.csv": table("red.png") + f"{written},A square,red,blue,A\n".encode(),
        "red.png": RED,
        "cut.png": RED[: len(RED) // 2],
        "drawing.svg": b"<svg/>",
        "../secret.png": RED,
    }
    bank = folder(tmp_path / "bank", files)
    (bank / "link.png").symlink_to(tmp_path / "secret.png")

    with pytest.raises(UserError, match=f"line 3: the image .*{message}"):
        import_bank(bank, name="shapes")
    assert list(media_root.iterdir()) == []


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(images, "MOST_IMAGE_BYTES", 10), (images, "MOST_MEGAPIXELS", 0), (limits, "MOST_BYTES", 100)],
)
def test_limits_are_stated(tmp_path, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(UserError, match="limit"):
        import_bank(zipped(tmp_path / "b", {"items.csv": table("a.png"), "a.png": RED}), name="b")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["red.png"], "holds no table"),
        (["a.csv", "b.csv"], r"several tables \(a\.csv, b\.csv\)"),
        (["a.csv", "../red.png"], "leads out of it"),
    ],
)
def test_a_bad_zip_gets_its_cause(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        import_bank(zipped(tmp_path / "bank", dict.fromkeys(names, b"x")), name="shapes")


def test_an_image_is_served_to_anyone_and_cached_for_good(client, media_root):
    (media_root / RED_NAME).write_bytes(RED)
    response = client.get(f"/media/{RED_NAME}")

    assert response.getvalue() == RED
    assert response["Content-Type"] == "image/png"
    assert "immutable" in response["Cache-Control"]
    assert response["X-Content-Type-Options"] == "nosniff"
    assert response["Referrer-Policy"] == "no-referrer"
    assert not response.cookies
    assert "Vary" not in response


@pytest.mark.parametrize("name", [RED_NAME, "notes.png", "..", "0" * 64 + ".html"])
def test_nothing_else_is_served(client, media_root, name):
    folder(media_root, {"notes.png": RED, "0" * 64 + ".html": b"<p>"})
    assert client.get(f"/media/{name}").status_code == 404


def test_an_images_own_name_is_kept_and_shown(tmp_path, admin_client, cli):
    files = {"items.csv": table("shapes/red.png"), "shapes/red.png": RED}
    bank = import_bank(folder(tmp_path, files), name="shapes").bank

    assert bank_items("shapes")[0].extra == {"image_file": "shapes/red.png"}
    page = admin_client.get(reverse("admin:stimuli_bank_change", args=[bank.pk]))
    assert "image_file: <bdi>shapes/red.png" in page.text
    assert "Image: shapes/red.png" in cli("bank", "show", "shapes").stdout
