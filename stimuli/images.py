"""Find the image that a cell names, and make sure that a browser can show it."""

import base64
import hashlib
import io
import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import PIL.Image
import PIL.ImageOps

from relylab.errors import UserError
from relylab.tables.limits import MEGABYTE

# No SVG: it can carry scripts.
ENDINGS = {"PNG": ".png", "JPEG": ".jpg", "GIF": ".gif", "WEBP": ".webp", "BMP": ".bmp"}
CONTENT_TYPES = {ending: f"image/{kind.lower()}" for kind, ending in ENDINGS.items()}
MOST_IMAGE_BYTES = 20 * MEGABYTE
MOST_MEGAPIXELS = 50
CHUNK = 1 << 18
OUTSIDE = re.compile(r"^/|^[a-z]+:|(^|/)\.\.(/|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Image:
    """A file that a bank uses. A clip travels to the store in the same way."""

    name: str
    """Its name in the store. The original name often gives the answer away."""
    source: Path

    def thumbnail(self) -> str:
        """A small copy as a data address, to show an image that isn't stored yet."""
        saved = io.BytesIO()
        with (
            warnings.catch_warnings(action="ignore"),
            PIL.Image.open(self.source, formats=list(ENDINGS)) as image,
        ):
            small = image.convert("RGBA")
            with suppress(Exception):  # damaged EXIF fails in any way, and browsers ignore it
                small = PIL.ImageOps.exif_transpose(image).convert("RGBA")
        small.thumbnail((320, 320))
        small.save(saved, "PNG")
        return f"data:image/png;base64,{base64.b64encode(saved.getvalue()).decode()}"


def stored_name(data: bytes, ending: str) -> str:
    return hashlib.sha256(data).hexdigest() + ending


def hashed_name(file: BinaryIO, ending: str) -> str:
    """The same, for a file that is too large to read whole."""
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(CHUNK):
        digest.update(chunk)
    return digest.hexdigest() + ending


class ImageFolder:
    """The images and clips under one folder. Nothing outside it is ever opened."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._found: dict[str, Image] = {}
        self._clips: list[Image] = []
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    @property
    def used(self) -> list[Image]:
        return list({file.name: file for file in [*self._found.values(), *self._clips]}.values())

    def get(self, written: str) -> Image:
        if written not in self._found:
            path = self.locate(written)
            with self.reading(written), path.open("rb") as file:
                name = verified_name(file.read(MOST_IMAGE_BYTES + 1), written)
            self._found[written] = Image(name, path)
        return self._found[written]

    def keep(self, name: str, source: Path) -> None:
        """Count a clip among the files that are used."""
        self._clips.append(Image(name, source))

    @contextmanager
    def reading(self, written: str, kind: str = "image") -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"the {kind} '{written}' can't be read: {error.strerror}.") from None

    def locate(self, written: str, kind: str = "image") -> Path:
        relative = written.replace("\\", "/")
        parts = [part for part in relative.split("/") if part not in ("", ".")]
        home = "images'" if kind == "image" else "bank's"
        outside = UserError(
            f"the {kind} '{written}' lies outside the {home} folder. Put the file in that "
            "folder, and give its path from there."
        )
        if OUTSIDE.search(relative):
            raise outside
        usual = ["images"] if kind == "image" else [kind, f"{kind}s", "media"]
        routes = [parts, *([folder, *parts] for folder in usual)]
        if _folded(parts[0] if parts else "") == _folded(self.root.name):
            routes.append(parts[1:])
        for route in routes:
            with self.reading(written, kind):
                path = self._follow(route)
            if path:
                if not path.resolve().is_relative_to(self.root):  # by a symbolic link
                    raise outside
                return path
        raise UserError(
            f"the {kind} '{written}' wasn't found. Put it beside the table, zip the two "
            "together, or name its folder with --images."
        )

    def _follow(self, route: list[str]) -> Path | None:
        """Case is forgiven, as on the Windows or Mac where the table was typed."""
        path = self.root
        for part in route:
            alike = self._listing(path).get(_folded(part), [])
            exact = [entry for entry in alike if entry.name == part]
            if len(exact or alike) != 1:
                return None
            [path] = exact or alike
        return path if path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing: dict[str, list[Path]] = {}
            for entry in folder.iterdir() if folder.is_dir() else []:
                listing.setdefault(_folded(entry.name), []).append(entry)
            self._listings[folder] = listing
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def verified_name(data: bytes, written: str) -> str:
    """The name to store an image under, once it is known to be one."""
    too_large = UserError(
        f"the image '{written}' is over the limit of {MOST_IMAGE_BYTES // MEGABYTE} MB or "
        f"{MOST_MEGAPIXELS} megapixels. Save a smaller copy."
    )
    if len(data) > MOST_IMAGE_BYTES:
        raise too_large
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            PIL.Image.open(io.BytesIO(data), formats=list(ENDINGS)) as image,
        ):
            if image.width * image.height > MOST_MEGAPIXELS * 1_000_000:
                raise too_large
            image.load()  # only decoding all of it shows that it wasn't cut short
            # Pillow calls a phone's JPEG with a second picture inside it MPO.
            return stored_name(data, ENDINGS.get(image.format or "", ".jpg"))
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise UserError(
            f"the image '{written}' is damaged, or isn't one of {', '.join(ENDINGS)}. "
            "Save it as PNG or JPEG."
        ) from None
