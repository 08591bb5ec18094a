"""Tables in every format, sound or damaged."""

import csv
import datetime
import decimal
import io
import json
import re
import zipfile

import openpyxl
import PIL.Image
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from tests.fuzz.mutations import (
    as_bytes,
    mutated_bytes,
    mutated_data,
    mutated_lines,
    odd_text,
    reencoded,
)

NUMBER_FORMATS = ["0.00", "0%", "000", "#,##0", '"$"0;(0);-', "yyyy-mm-dd", "[h]:mm", "0E+0", ";;"]
TYPED_VALUES = [
    *(1.5, float("inf"), 2**62, True, b"\xff", None, [1], [[b"\xff"]], {"a": 1}),
    *(decimal.Decimal("1.10"), datetime.date.max, datetime.timedelta(1), datetime.time()),
]


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return saved.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # The time of saving would make one seed give different cases.
    return {
        name: re.sub(rb"\d{4}-[-\dT:]{14}Z", b"2030-01-01T00:00:00Z", parts[name]) for name in parts
    }


def storable(value):
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, number_format="General"):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(
            [ILLEGAL_CHARACTERS_RE.sub("", storable(c)) if isinstance(c, str) else c for c in row]
        )
    for cell in book.active[2]:
        cell.number_format = number_format
    book.save(saved)
    return zipped(unzipped(saved.getvalue()))


def as_parquet(table, **options):
    saved = io.BytesIO()
    pq.write_table(table, saved, **options)
    return saved.getvalue()


def as_image(kind):
    saved, exif = io.BytesIO(), PIL.Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "turned on its side"
    PIL.Image.new("RGB", (9, 6), "teal").save(saved, kind, exif=exif.tobytes())
    return saved.getvalue()


def odd_rows(rng, rows):
    rows = [list(row) for row in rows]
    row, at = rng.choice(rows), rng.randrange(len(rows[0]))
    match rng.randrange(8):
        case 0:
            text = odd_text(rng)
            for each in rows[1:]:
                each[at] = text
        case 1:
            rows = [each[:at] + each[at + 1 :] for each in rows]
        case 2:
            rows = rows[: rng.randint(1, 3)] + [row] * rng.randint(0, 2)
        case 3:
            rows[0][at] = rng.choice([odd_text(rng), rng.choice(rows[0])])
        case _:
            row[at] = odd_text(rng)
    return rows


def odd_xml(rng, xml):
    """Most changes to bytes only break the XML, so this changes a value within it."""
    values = list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+', xml))
    chosen = rng.choice(values)
    text = rng.choice([odd_text(rng), "XFD1", "A1048576", "ZZZ9", "s", "d", "b", "e", "1e999"])
    return xml[: chosen.start()] + as_bytes(text) + xml[chosen.end() :]


def odd_delimited(rng, rows):
    ending, separator = rng.choice([("csv", ","), ("csv", ";"), ("tsv", "\t")])
    text = as_csv(rows, separator)
    text = rng.choice([text, text, mutated_lines(rng, text), odd_text(rng) + text])
    return ending, reencoded(rng, text) if rng.random() < 0.2 else as_bytes(text)


def odd_json(rng, rows):
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] or [{}]
    if rng.random() < 0.5:
        records = mutated_data(rng, records)
    if rng.random() < 0.5 and isinstance(records, list):
        return "jsonl", "\n".join(map(json.dumps, records)).encode()
    return "json", json.dumps(rng.choice([records, {odd_text(rng): records}])).encode()


def odd_xlsx(rng, rows):
    parts = unzipped(as_xlsx(rows, storable(rng.choice([*NUMBER_FORMATS, "0" + odd_text(rng)]))))
    if rng.random() < 0.6:
        name = rng.choice([*parts, *["xl/worksheets/sheet1.xml"] * 8])
        parts[name] = odd_xml(rng, parts[name])
    return "xlsx", zipped(parts)


def odd_parquet(rng, rows):
    columns = [[storable(str(row[at])) for row in rows[1:]] for at in range(len(rows[0]))]
    if rng.random() < 0.4:
        columns[rng.randrange(len(columns))] = [rng.choice(TYPED_VALUES)] * (len(rows) - 1)
    table = pa.table(list(map(pa.array, columns)), names=list(map(storable, rows[0])))
    options = {"use_dictionary": rng.random() < 0.5, "store_schema": rng.random() < 0.5}
    data = as_parquet(table, compression=rng.choice(["none", "snappy"]), **options)
    if rng.random() < 0.5:  # in place, so that the file's offsets stay right
        at = rng.randrange(len(data))
        data = data[:at] + rng.randbytes(1) + data[at + 1 :]
    return "parquet", data


def odd_zip(rng, rows):
    name = rng.choice(["a.png", "a.png", "images/a.png", storable(odd_text(rng))[:900] + "a.png"])
    image = as_image(rng.choice(["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]))
    if rng.random() < 0.6:
        at = rng.randrange(min(len(image), 120))
        image = rng.choice(
            [mutated_bytes(rng, image), image[:at] + rng.randbytes(1) + image[at + 1 :]]
        )
    table = as_csv([[*rows[0], "image"], *([*row, name] for row in rows[1:])])
    method = rng.choice([zipfile.ZIP_DEFLATED] * 6 + [zipfile.ZIP_STORED, zipfile.ZIP_LZMA])
    return "zip", zipped({"items.csv": as_bytes(table), name: image}, method)


TABLE_FORMATS = [odd_delimited, odd_delimited, odd_json, odd_xlsx, odd_parquet]


def odd_file(rng, rows, formats):
    """Its ending and its content."""
    for _ in range(rng.choice([0, 1, 1, 2])):
        rows = odd_rows(rng, rows)
    ending, data = rng.choice(formats)(rng, rows)
    if rng.random() < 0.05:
        ending = rng.choice(["csv", "json", "xlsx", "parquet", "zip"])
    return ending, mutated_bytes(rng, data) if rng.random() < 0.2 else data
