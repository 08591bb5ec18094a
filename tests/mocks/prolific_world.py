"""What the mock of Prolific's API knows, and its rules. `prolific_api.py` serves it."""

import re
import threading
import time
from collections import defaultdict
from decimal import Decimal

from tests.mocks.prolific_hooks import Hooks
from tests.mocks.prolific_replies import Problem, find, new_id, now, paged

TRANSITIONS = {
    "PUBLISH": (["UNPUBLISHED"], "ACTIVE"),
    "PAUSE": (["ACTIVE"], "PAUSED"),
    "START": (["PAUSED"], "ACTIVE"),
    "STOP": (["ACTIVE", "PAUSED"], "COMPLETED"),
}
REQUIRED = [
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
]
ACTION_FIELDS = {
    "AUTOMATICALLY_APPROVE": [],
    "MANUALLY_REVIEW": [],
    "REQUEST_RETURN": ["return_reason"],
    "FIXED_SCREEN_OUT_PAYMENT": ["fixed_screen_out_reward", "slots"],
}


class World(Hooks):
    def __init__(self, token="mock-token-Zq81xT", currency="GBP", settles_after=None):
        super().__init__()
        self.token, self.currency = token, currency
        self.settles_after = settles_after
        """Seconds until payments and bulk approvals show. With None, only `settle` shows them."""
        self.largest_page = 100
        self.lists_bonuses = False
        """Whether rows of the list have `bonus_payments`, which the documents leave open."""
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.paid = defaultdict(list)
        """Each participant's bonuses in cents, from the moment that a payment is accepted."""
        self.lock = threading.RLock()
        self._pending = []

    # What a test does

    def add_study(self, **fields):
        """Returns its id."""
        study = {
            "id": new_id(),
            "name": "A study",
            "status": "ACTIVE",
            "reward": 150,
            "total_available_places": 20,
            "estimated_completion_time": 10,
            "currency_code": self.currency,
        } | fields
        self.studies[study["id"]] = study
        return study["id"]

    def add_submission(self, study, status="AWAITING REVIEW", **fields):
        """Returns the mock's own record, which a test may change."""
        submitted = status in ("AWAITING REVIEW", "APPROVED", "REJECTED")
        submission = {
            "id": new_id(),
            "participant_id": new_id(),
            "study_id": study,
            "status": status,
            "code": None,
            "started_at": now(),
            "completed_at": now() if submitted else None,
            "return_requested": None,
            "bonus_payments": [],
        } | fields
        with self.lock:
            self.submissions[submission["id"]] = submission
        return submission

    def settle(self, only_due=False):
        """Let accepted payments and bulk approvals show."""
        with self.lock:
            while self._pending:
                age = time.monotonic() - self._pending[0][0]
                if only_due and (self.settles_after is None or age < self.settles_after):
                    return
                self._pending.pop(0)[1]()

    # Studies

    def list_studies(self, query):
        return paged(list(self.studies.values()), query, self.largest_page)

    def create_study(self, data):
        if missing := [name for name in REQUIRED if not data.get(name)]:
            raise Problem(400, {name: ["This field is required."] for name in missing})
        if not isinstance(data["reward"], int):
            raise Problem(400, {"reward": ["A valid integer is required."]})
        codes = data.get("completion_codes", [])
        if len({each["code"] for each in codes}) < len(codes):
            raise Problem(400, {"completion_codes": ["Codes must be unique."]})
        for action in (action for each in codes for action in each["actions"]):
            if not all(action.get(name) for name in ACTION_FIELDS.get(action["action"], ["?"])):
                raise Problem(400, {"completion_codes": ["An action is not valid."]})
        return 201, self.studies[self.add_study(**data, status="UNPUBLISHED")]

    def get_study(self, query, study_id):
        return 200, find(self.studies, study_id)

    def transition_study(self, data, study_id):
        study = find(self.studies, study_id)
        before, after = TRANSITIONS.get(data.get("action"), ([], ""))
        if study["status"] not in before:
            raise Problem(400, [f"A study that is {study['status']} can't do that."])
        study["status"] = after
        return 200, study

    # Submissions

    def list_submissions(self, query):
        find(self.studies, query.get("study"))
        rows = [
            self._shown(each, participant_id="participant_id", study_code="code")
            | ({"bonus_payments": each["bonus_payments"]} if self.lists_bonuses else {})
            for each in self.submissions.values()
            if each["study_id"] == query["study"]
            and query.get("status") in (None, each["status"].replace(" ", "_"))
        ]
        return paged(rows, query, self.largest_page)

    def get_submission(self, query, submission_id):
        return 200, self._shown(
            find(self.submissions, submission_id),
            participant="participant_id",
            entered_code="code",
            study_id="study_id",
            bonus_payments="bonus_payments",
        )

    def transition_submission(self, data, submission_id):
        submission = find(self.submissions, submission_id)
        after = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}.get(data.get("action"))
        explained = data.get("rejection_category") and len(data.get("message", "")) >= 100
        if after is None or (after == "REJECTED" and not explained):
            raise Problem(400, {"action": ["This is not valid."]})
        if submission["status"] not in ("AWAITING REVIEW", after):
            raise Problem(400, f"A submission that is {submission['status']} can't be reviewed.")
        submission["status"] = after
        return self.get_submission({}, submission_id)

    def request_return(self, data, submission_id):
        if not isinstance(data.get("request_return_reasons"), list):
            raise Problem(400, {"request_return_reasons": ["This field is required."]})
        find(self.submissions, submission_id)["return_requested"] = now()
        return 200, {"id": submission_id}

    def bulk_approve(self, data):
        ids = data.get("submission_ids") or [
            self._of_study(data.get("study_id"), each)["id"]
            for each in data.get("participant_ids", [])
        ]
        if not ids or not set(ids) <= set(self.submissions):
            raise Problem(400, "Some submissions were not found.", shape="bare")

        def approve():  # those who haven't submitted are passed over, and nothing says so
            for each in ids:
                if self.submissions[each]["status"] == "AWAITING REVIEW":
                    self.submissions[each]["status"] = "APPROVED"

        self._pending.append((time.monotonic(), approve))
        return 200, "The request to bulk approve has been made successfully."

    # Bonuses

    def create_bonuses(self, data):
        lines = []
        for line in data.get("csv_bonuses", "").splitlines() or [""]:
            who, _, amount = line.partition(",")
            if not re.fullmatch(r"\d+(\.\d\d?)?", amount) or not Decimal(amount):
                raise Problem(400, {"csv_bonuses": ["An amount is not valid."]})
            lines.append((self._of_study(data.get("study_id"), who), int(Decimal(amount) * 100)))
        batch, amount = new_id(), sum(cents for _, cents in lines)
        self.batches[batch] = lines
        fees = round(amount / 3)
        vat = round(fees / 5)
        costs = {"amount": amount, "fees": fees, "vat": vat, "total_amount": amount + fees + vat}
        return 201, {"id": batch, "study": data["study_id"]} | costs

    def pay(self, data, batch_id):
        """Not idempotent: each call pays everyone in the batch."""
        lines = find(self.batches, batch_id)
        for submission, cents in lines:
            self.paid[submission["participant_id"]].append(cents)

        def show():
            for submission, cents in lines:
                submission["bonus_payments"].append(cents)

        self._pending.append((time.monotonic(), show))
        return 202, "The request to bulk pay the bonuses has been made successfully."

    def _of_study(self, study_id, who):
        for each in self.submissions.values():
            if each["study_id"] == study_id and who in (each["id"], each["participant_id"]):
                return each
        raise Problem(400, [f"{who} did not take part in this study."])

    def _shown(self, submission, **more):
        common = ["id", "status", "started_at", "completed_at", "return_requested"]
        names = {name: name for name in common} | more
        return {shown: submission[name] for shown, name in names.items()}
