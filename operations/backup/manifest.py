"""What a backup says that it holds. Format 1 must stay readable for ever."""

from typing import Annotated, Any, Literal

from django.utils.crypto import salted_hmac
from pydantic import AwareDatetime, BaseModel, Field

FORMAT = 1
NAME = "manifest.json"
LARGEST_MANIFEST = 100_000_000
LARGEST_ROW = 500_000_000
COUNTED = {
    "studies": "experiments_study",
    "runs": "participants_run",
    "responses": "participants_event",
}

Count = Annotated[int, Field(ge=0, lt=2**63)]
Kind = Literal[
    "plain", "float", "decimal", "datetime", "date", "time", "duration", "uuid", "bytes", "other"
]


class Member(BaseModel):
    bytes: Count
    sha256: str


class TableMember(Member):
    rows: Count
    columns: dict[str, Kind]
    last_id: Count | None
    """The highest ever given out. The audit trail names deleted rows, so none may be used again."""


class Manifest(BaseModel):
    format: int
    relylab: str
    made_at: AwareDatetime
    database: str
    key_check: str
    migrations: list[tuple[str, str]]
    tables: dict[str, TableMember]
    left_out: list[str]
    files: dict[str, Member]

    @property
    def members(self) -> dict[str, Member]:
        """By their names in the archive."""
        tables = {table_path(name): each for name, each in self.tables.items()}
        return {**tables, **{file_path(name): each for name, each in self.files.items()}}

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())

    def summary(self) -> dict[str, Any]:
        facts = self.model_dump(mode="json", include={"format", "relylab", "made_at", "database"})
        counts = {word: self._rows_of(table) for word, table in COUNTED.items()}
        return facts | counts | {"files": len(self.files)}

    def contents(self) -> str:
        counts = self.summary()
        words = {"studies": "study", "runs": "run", "responses": "response", "files": "file"}
        return ", ".join(
            f"{counts[many]:,} {one if counts[many] == 1 else many}" for many, one in words.items()
        )

    def _rows_of(self, table: str) -> int:
        return self.tables[table].rows if table in self.tables else 0


def table_path(table: str) -> str:
    return f"tables/{table}.jsonl"


def file_path(name: str) -> str:
    return f"files/{name}"


def key_check() -> str:
    """Tells whether two sites have the same secret key, and nothing more of it."""
    return salted_hmac("relylab.backup.key", "", algorithm="sha256").hexdigest()[:16]
