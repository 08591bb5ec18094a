"""The shapes of the mock Prolific's IDs, errors and pages."""

import json
import secrets
from datetime import UTC, datetime


def new_id():
    return secrets.token_hex(12)


def now():
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")


class Problem(Exception):
    def __init__(self, status, detail, shape="wrapped"):
        self.status, self.detail, self.shape = status, detail, shape

    def reply(self):
        bare = {
            "status": self.status,
            "error_code": 140001,
            "title": "Error",
            "detail": self.detail,
        }
        message = {"message": "Error", "detail": self.detail}
        body = {"wrapped": {"error": bare}, "bare": bare, "message": message}[self.shape]
        return self.status, json.dumps(body).encode(), {}


def find(things, key):
    if key not in things:
        raise Problem(404, "Not found.")
    return things[key]


def paged(rows, query, largest):
    page = int(query.get("page", 1))
    size = min(int(query.get("page_size", 20)), largest)
    results = rows[(page - 1) * size : page * size]
    if page > 1 and not results:
        raise Problem(404, "Invalid page.")
    # On a dead port, so that a client which follows it with the token fails.
    after = f"http://127.0.0.1:9/?page={page + 1}" if page * size < len(rows) else None
    links = {"next": {"href": after}}
    return 200, {"results": results, "_links": links, "meta": {"count": len(rows)}}
