"""Small studies for tests."""

import json

CONSENT = {"type": "consent", "text": "Do you agree?"}
DEBRIEF = {"type": "debrief", "text": "Thank you."}


def advice(**settings):
    usual = {"type": "advice", "name": "main", "bank": "starter", "trials": 3, "adviser": "ai"}
    return usual | settings


def survey(*questions):
    return {"type": "survey", "questions": [{"text": "A question"} | each for each in questions]}


def study_text(*timeline, **settings):
    """JSON is YAML too."""
    usual = {
        "format": 1,
        "slug": "study",
        "title": "A study",
        "participants": 1000,
        "advisers": {"ai": {"kind": "recorded"}},
        "timeline": list(timeline) or [advice()],
    }
    return json.dumps(usual | settings, indent=1)
