"""The mock Prolific's webhooks: one workspace, its secret and its subscriptions."""

import base64
import hmac
import json
import secrets
import time

from tests.mocks.prolific_replies import Problem, find, new_id


class Hooks:
    def __init__(self):
        self.workspace, self.secret, self.subscriptions = new_id(), None, {}

    def deliveries(self, event_type, resource_id, *, at=None, **payload):
        """The address, body and headers of the webhook for each confirmed subscription."""
        body = json.dumps({"event_type": event_type, "resource_id": resource_id} | payload).encode()
        timestamp = str(int(at or time.time()))
        digest = hmac.digest(self.secret.encode(), timestamp.encode() + body, "sha256")
        headers = {
            "X-Prolific-Request-Signature": base64.b64encode(digest).decode(),
            "X-Prolific-Request-Timestamp": timestamp,
            "X-Event-ID": new_id(),
            "X-Timestamp": timestamp,
        }
        return [
            (each["target_url"], body, headers)
            for each in self.subscriptions.values()
            if each["is_enabled"] and each["event_type"] == event_type
        ]

    def list_secrets(self, query):
        self._check_workspace(query)
        secret = {"id": "1", "value": self.secret, "workspace_id": self.workspace}
        return 200, {"results": [secret] if self.secret else []}

    def create_secret(self, data):
        """Replaces the one that the workspace had."""
        self._check_workspace(data)
        self.secret = secrets.token_urlsafe(24)
        return 201, {"id": "1", "value": self.secret, "workspace_id": self.workspace}

    def list_subscriptions(self, query):
        self._check_workspace(query)
        return 200, {"results": list(self.subscriptions.values())}

    def subscribe(self, data):
        self._check_workspace(data)
        if not self.secret:
            raise Problem(400, "The workspace has no secret.")
        if not data.get("target_url", "").startswith("https://"):
            raise Problem(400, {"target_url": ["It must be a public HTTPS address."]})
        subscription = data | {"id": new_id(), "is_enabled": False}
        self.subscriptions[subscription["id"]] = subscription
        return 201, subscription, {"X-Hook-Secret": subscription["id"][::-1]}

    def confirm_subscription(self, data, subscription_id):
        subscription = find(self.subscriptions, subscription_id)
        if data.get("secret") != subscription_id[::-1]:
            raise Problem(400, "That is not the secret.")
        subscription["is_enabled"] = True
        return 200, subscription

    def unsubscribe(self, data, subscription_id):
        del self.subscriptions[find(self.subscriptions, subscription_id)["id"]]
        return 200, ""

    def _check_workspace(self, data):
        if data.get("workspace_id") != self.workspace:
            raise Problem(404, "No such workspace.")
