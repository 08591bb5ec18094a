"""Prolific's API. Amounts are whole cents, and no call belongs inside a transaction.

A call raises `Refused` if it certainly took no effect, and `Unknown` if it may have.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from participants.prolific.errors import NotFound, Unknown
from participants.prolific.replies import (
    BonusBatch,
    HookSecret,
    Page,
    RemoteStudy,
    RemoteSubmission,
    Subscription,
)
from participants.prolific.transport import Transport

Action = Literal["PUBLISH", "PAUSE", "START", "STOP"]
Reply = TypeVar("Reply", bound=BaseModel)

PAGE_SIZE = 100
MOST_APPROVALS = 1000
MOST_BONUSES = 200


class Client:
    def __init__(self, token: str, *, patient: bool = True) -> None:
        transport = Transport(token, patient=patient)
        self._once, self._repeatable = transport.once, transport.repeatable

    def check_token(self) -> None:
        self._repeatable("GET", "studies/", page_size=1)

    def studies_named(self, internal_name: str) -> list[RemoteStudy]:
        rows = (row for page in self._pages("studies/") for row in page)
        return [self.study(row["id"]) for row in rows if row.get("internal_name") == internal_name]

    def study(self, study_id: str) -> RemoteStudy:
        return _read(RemoteStudy, self._repeatable("GET", f"studies/{_id(study_id)}/").content)

    def create_study(self, draft: Mapping[str, Any]) -> RemoteStudy:
        return _read(RemoteStudy, self._once("POST", "studies/", **draft).content)

    def transition_study(self, study_id: str, action: Action) -> None:
        self._once("POST", f"studies/{_id(study_id)}/transition/", action=action)

    def submission_pages(self, study_id: str) -> Iterator[list[RemoteSubmission]]:
        """Each page is fetched when it is asked for."""
        for page in self._pages("submissions/", study=study_id, ordering="started_at"):
            yield [_read(RemoteSubmission, row) for row in page]

    def submissions(self, study_id: str) -> list[RemoteSubmission]:
        return [each for page in self.submission_pages(study_id) for each in page]

    def submission(self, submission_id: str) -> RemoteSubmission:
        reply = self._repeatable("GET", f"submissions/{_id(submission_id)}/")
        return _read(RemoteSubmission, reply.content)

    def approve(self, submission_id: str) -> None:
        self._repeatable("POST", f"submissions/{_id(submission_id)}/transition/", action="APPROVE")

    def bulk_approve(self, submission_ids: Sequence[str]) -> None:
        """Up to `MOST_APPROVALS`. Prolific does it later, so only a sync shows that it worked."""
        self._repeatable("POST", "submissions/bulk-approve/", submission_ids=list(submission_ids))

    def request_return(self, submission_id: str, reason: str) -> None:
        path = f"submissions/{_id(submission_id)}/request-return/"
        self._once("POST", path, request_return_reasons=[reason])

    def create_bonuses(self, study_id: str, cents: Mapping[str, int]) -> BonusBatch:
        """Up to `MOST_BONUSES`, by submission or participant. It pays nothing."""
        lines = "\n".join(f"{_id(who)},{major_units(amount)}" for who, amount in cents.items())
        path = "submissions/bonus-payments/"
        reply = self._repeatable("POST", path, study_id=study_id, csv_bonuses=lines)
        return _read(BonusBatch, reply.content)

    def pay(self, batch_id: str) -> None:
        """Every call pays everyone in the batch again, so never repeat one after `Unknown`."""
        reply = self._once("POST", f"bulk-bonus-payments/{_id(batch_id)}/pay/")
        try:
            reply.json()
        except ValueError:  # a proxy's page, perhaps
            raise Unknown("Prolific's answer couldn't be read.") from None

    def hook_secrets(self, workspace_id: str) -> list[HookSecret]:
        return self._list(HookSecret, "hooks/secrets/", workspace_id)

    def replace_hook_secret(self, workspace_id: str) -> HookSecret:
        """This deletes the workspace's secret, which other software may be using."""
        reply = self._once("POST", "hooks/secrets/", workspace_id=workspace_id)
        return _read(HookSecret, reply.content)

    def subscriptions(self, workspace_id: str) -> list[Subscription]:
        return self._list(Subscription, "hooks/subscriptions/", workspace_id)

    def subscribe(self, workspace_id: str, event_type: str, target_url: str) -> None:
        wanted = {"workspace_id": workspace_id, "event_type": event_type, "target_url": target_url}
        reply = self._once("POST", "hooks/subscriptions/", **wanted)
        path = f"hooks/subscriptions/{_read(Subscription, reply.content).id}/"
        self._repeatable("POST", path, secret=reply.headers.get("X-Hook-Secret", ""))

    def unsubscribe(self, subscription_id: str) -> None:
        self._once("DELETE", f"hooks/subscriptions/{_id(subscription_id)}/")

    def _list(self, kind: type[Reply], path: str, workspace_id: str) -> list[Reply]:
        page = _read(Page, self._repeatable("GET", path, workspace_id=workspace_id).content)
        return [_read(kind, row) for row in page.results]

    def _pages(self, path: str, **query: str) -> Iterator[list[dict[str, Any]]]:
        """Pages are asked for by number: the reply's own link could lead the token elsewhere."""
        seen: set[Any] = set()
        for number in count(1):
            try:
                reply = self._repeatable("GET", path, **query, page=number, page_size=PAGE_SIZE)
            except NotFound:
                if number == 1:
                    raise
                return
            page = _read(Page, reply.content)
            fresh = [row for row in page.results if row.get("id") not in seen]
            seen.update(row.get("id") for row in fresh)
            yield fresh
            if page.is_last or not fresh:
                return


def major_units(cents: int) -> str:
    """Bonuses alone are sent like this: `150` would pay £150."""
    if not isinstance(cents, int) or cents <= 0:
        raise ValueError("A bonus is a whole number of cents, above zero.")
    return f"{cents // 100}.{cents % 100:02}"


def _id(text: str) -> str:
    """An ID may have come from a link, and must not reach another path or line."""
    if not re.fullmatch(r"[-\w]{1,200}", text, re.ASCII):
        raise NotFound("That is not one of Prolific's IDs.")
    return text


def _read(kind: type[Reply], reply: bytes | dict[str, Any]) -> Reply:
    try:
        if isinstance(reply, bytes):
            return kind.model_validate_json(reply)
        return kind.model_validate(reply)
    except ValidationError:  # its text would quote the reply
        raise Unknown("Prolific's answer couldn't be read.") from None
