"""A model's runs and the posts that ask for them, for tests/walk."""

from participants.model_player.jobs import let_model_play
from participants.model_player.models import Exchange, Pilot, Player
from stimuli.llm.models import Provider

FOR_THE_TEAM = ["canary-nurse", "canary-said"]
FORM = {"provider": "player", "count": 1, "budget": 1, "temperature": 1, "memory": 1}


def furnish(lab):
    Provider.objects.create(name="player", endpoint="http://127.0.0.1:9/v1", model="tiny")
    study, setup = lab.study, {"count": 1, "persona": "Canary-nurse"}
    lab.pilot = Pilot.objects.create(study=study, model="tiny", asked_for=setup, first=0)
    run = study.runs.filter(source="simulated").first()
    lab.player = Player.objects.create(run=run, pilot=lab.pilot)
    Exchange.objects.create(
        player=lab.player, seq=0, outcome="answered", shown="", question="?", said="Canary-said"
    )
    arguments = {"provider": "player", "budget": 1, "afresh": False, "setup": setup}
    lab.jobs["study_model_progress"] = let_model_play.enqueue(study, slug=study.slug, **arguments)


def values(lab, name):
    numbers = {"study_model_pilot": lab.pilot.pk, "study_model_transcript": lab.player.pk}
    return {"number": numbers[name]} if name in numbers else {}


def bodies(lab, form):
    return {"study_model_play": lambda: [FORM | {"max_tokens": 1}]}
