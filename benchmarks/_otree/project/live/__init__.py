# mypy: ignore-errors
"""The benchmarks' study on one live page, doing as little for each response as it can.

The items are in memory, a first answer waits on the player's row, and a finished trial is one
insert. So the app adds no query to oTree's own, and keeps no log of screens.
"""

import json
import random
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models
from sqlalchemy.orm import object_session

STUDY = json.loads(Path("study.json").read_text())
ITEMS, TRIALS, CONDITIONS = STUDY["items"], STUDY["trials"], STUDY["conditions"]
OPTIONS = ("A", "B", "C", "D")


class C(BaseConstants):
    NAME_IN_URL = "live"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    condition = models.StringField()
    dealt = models.LongStringField()
    seq = models.IntegerField(initial=0)
    initial = models.StringField(initial="")
    initial_confidence = models.FloatField()
    initial_rt_ms = models.FloatField()


class Trial(ExtraModel):
    player = models.Link(Player)
    trial = models.IntegerField()
    item = models.StringField()
    truth = models.StringField()
    initial = models.StringField()
    initial_confidence = models.FloatField()
    advice = models.StringField()
    advice_confidence = models.FloatField()
    final = models.StringField()
    final_confidence = models.FloatField()
    initial_rt_ms = models.FloatField()
    final_rt_ms = models.FloatField()


def creating_session(subsession):
    players = subsession.get_players()
    # Every live message reads its sender's whole group, so each has a group to themselves.
    subsession.set_group_matrix([[player] for player in players])
    for place, player in enumerate(players):
        player.condition = CONDITIONS[place % len(CONDITIONS)]
        player.dealt = json.dumps(random.sample(range(len(ITEMS)), TRIALS))


def current_item(player):
    return ITEMS[json.loads(player.dealt)[player.seq // 2]]


def state(player):
    if player.seq == 2 * TRIALS:
        return {"seq": player.seq, "screen": {"type": "end"}}
    item = current_item(player)
    options = [{"key": key, "text": item[key]} for key in OPTIONS]
    screen = {
        "type": "advice",
        "stage": "final" if player.initial else "initial",
        "number": player.seq // 2 + 1,
        "total": TRIALS,
        "item": {"question": item["question"], "options": options},
    }
    if player.initial:
        screen["initial"] = {"answer": player.initial, "confidence": player.initial_confidence}
        screen["advice"] = {"answer": item["ai_answer"]}
        if player.condition == "shown":
            screen["advice"]["confidence"] = item["ai_confidence"]
    return {"seq": player.seq, "screen": screen}


def store(player, answer, confidence, rt_ms):
    if player.initial:
        item = current_item(player)
        Trial.create(
            player_id=player.id,
            trial=player.seq // 2 + 1,
            item=item["id"],
            truth=item["answer"],
            initial=player.initial,
            initial_confidence=player.initial_confidence,
            advice=item["ai_answer"],
            advice_confidence=item["ai_confidence"],
            final=answer,
            final_confidence=confidence,
            initial_rt_ms=player.initial_rt_ms,
            final_rt_ms=rt_ms,
        )
        player.initial = ""
    else:
        player.initial, player.initial_confidence, player.initial_rt_ms = answer, confidence, rt_ms
    player.seq += 1

    # oTree would commit only after sending the reply. Rows stay loaded, so none is read again.
    session = object_session(player)
    session.expire_on_commit = False
    session.commit()


class Trials(Page):
    @staticmethod
    def live_method(player, message):
        if message.get("seq") == player.seq < 2 * TRIALS:
            answer, confidence = message["action"]["answer"], message["action"]["confidence"]
            if answer not in OPTIONS or not 0.25 <= confidence <= 1:
                return {player.id_in_group: {"error": "That is not an answer."}}
            store(player, answer, confidence, float(message["client"]["rt_ms"]))
        return {player.id_in_group: state(player)}


page_sequence = [Trials]


# relylab's columns. Those that this study never varies aren't stored, and so cost little.
HEADER = """
    participant condition display block trial trial_in_block item truth initial initial_confidence
    advice advice_confidence final final_confidence advice_shown advice_confidence_shown
    explanation_shown adviser bank topic answer_type practice attention fault points
    confidence_scale initial_confidence_raw final_confidence_raw initial_rt_ms final_rt_ms
    hidden_ms focus_losses reloaded status source version excluded_for quality_flags
"""


def custom_export(players):
    people = {player.id: (player.participant.code, player.condition) for player in players}
    yield HEADER.split()
    for trial in Trial.filter():
        code, condition = people[trial.player_id]
        number, first, second = trial.trial, trial.initial_confidence, trial.final_confidence
        advised = trial.advice_confidence
        yield [
            code, condition, condition, "main", number, number, trial.item, trial.truth,
            trial.initial, first, trial.advice, advised, trial.final, second, True,
            advised if condition == "shown" else None, False, "ai", "bench", "", "choice", False,
            False, None, 0.0, "probability", first, second, trial.initial_rt_ms, trial.final_rt_ms,
            0.0, 0, False, "completed", "live", "v1", None, None,
        ]  # fmt: skip
