"""A small live panel, on a clock of its own.

With `EXAMPLE` and the classifier at 0.8, numerical integration gives:

| votes | chance of Yes | best to ask |
|---|---|---|
| none | 0.6820 | b, then a, then c |
| a: Yes | 0.8850 | b |
| a: No | 0.2549 | b |
| a: Yes, b: No | 0.5604 | c |
"""

from datetime import timedelta

import numpy as np
from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from analysis.tables import study_table
from experiments.studies import load_study, open_study
from participants import effects, playing
from participants.panel.brief import brief_of
from participants.panel.jobs import tend
from participants.panel.models import Panel, Question
from relylab.models.experts.posterior import Posterior, Shape
from stimuli.banks import import_bank
from tests.support.database import Person
from tests.support.jobs import perform_all
from tests.support.studies import study_text

CORRELATIONS = [[1, 0.6, 0.5, 0.3], [0.6, 1, 0.7, 0.2], [0.5, 0.7, 1, 0.2], [0.3, 0.2, 0.2, 1]]
EXAMPLE = Posterior.known(np.zeros(4), 4 * np.array(CORRELATIONS), 0.2, shape=Shape(1, 3, 2))
YES, NO = "A", "B"
STEP = {"type": "expert_labels", "name": "panel", "bank": "cases", "experts": ["a", "b", "c"]}


def import_cases(chances, folder=None, name="cases", words="Case", **options):
    path = (folder or settings.HOME) / "cases.csv"
    rows = [f"i{n},{words} {n},Yes,No,{p},{1 - p:.4f}" for n, p in enumerate(chances)]
    path.write_text("\n".join(["id,question,A,B,p_Yes,p_No", *rows]))
    return import_bank(path, name=name, **options).bank


def panel_text(study=None, **step):
    usual = {"participants": 3, "idle_minutes": 20160, "advisers": {}}
    return study_text(STEP | {"warm_up": 1} | step, **usual | (study or {}))


def tab(study):
    return reverse("admin:study_panel", args=[study.pk])


def words(page):
    return " ".join(page.split())


class Bench:
    def __init__(self, items=4, chance=0.8, words="Case", study=None, **step):
        import_cases([chance] * items, words=words)
        self.study = open_study(load_study(panel_text(study, **step), "study.yaml").study)
        self.brief, self.now = brief_of(self.study.version_id), timezone.now()

    def join(self, name):
        """They have pressed Start, and see their first item."""
        return Expert(self, name).look()

    def warmed_up(self, names="abc"):
        """They have labelled the one warm-up item, and asked for nothing since. A fit is stored."""
        experts = [self.join(name) for name in names]
        for expert in experts:
            expert.act(self.now, label=YES)
        self.tend()
        perform_all()
        return experts

    def tend(self):
        while tend(self.panel.pk, self.now):
            pass

    def wait(self, **time):
        self.now += timedelta(**time)

    @property
    def panel(self):
        return Panel.objects.get(source="live")

    def rows(self, table="consensus", source="live"):
        return list(study_table(self.study, table, source).rows)

    def states(self):
        return [row["state"] for row in self.rows()]

    def open_questions(self):
        held = Question.objects.filter(state__in=["queued", "shown"], case__place__gt=0)
        return sorted(held.values_list("case__place", "seat__place"))


class Expert(Person):
    def __init__(self, bench, name):
        super().__init__(bench.study, name, bench.now, recruiter="panel")
        self.bench = bench

    @property
    def stage(self):
        return self.screen.get("stage")

    @property
    def place(self):
        """Of the item on their screen, in the order of asking."""
        if self.stage == "item":
            return self.bench.brief.places[f"i{self.screen['item']['question'].split()[-1]}"]
        return None

    def settle(self):
        effects.settle(self.run.token, self.bench.now, simulated=True)
        self.state = playing.current_state(self.run.token, self.bench.now)
        return self

    def do(self, **action):
        self.act(self.bench.now, **action)
        return self.settle()

    def look(self):
        return self.do(next=True)

    def label(self, key=YES):
        return self.do(label=key)

    def work(self, key=YES):
        """Label until there is nothing more for now. Returns the items' places."""
        self.look() if self.stage == "waiting" else self.settle()
        places = []
        while self.stage == "item":
            places.append(self.place)
            self.label(key)
        return places
