"""Damaged study files, through `study load`, `study check` and `study open`, and then played."""

import json
from contextlib import suppress
from datetime import timedelta
from functools import cache

from django.db import transaction
from django.utils import timezone

from experiments.engine import Play, begin
from experiments.models import Study
from experiments.paradigms.base import Client, InvalidAction
from experiments.planning import draw_plan
from experiments.simulation import Population, respond
from experiments.studyfile.schema import study_schema
from experiments.studyfile.source import parse_yaml, plain
from experiments.versions import banks_of, design_of
from relylab.models.judge import Judge
from stimuli.banks import STARTER_BANKS, install_starter_bank
from tests.fuzz import mutations
from tests.fuzz.corpus import STUDIES, sound_study
from tests.fuzz.mutations import NUMBERS, as_bytes, odd_text, odd_value, places

YAML_ODDITIES = [
    *("&a [*a]", "&a {<<: *a}", "*nowhere", "!!binary x", "!!python/name:len", "!!set {a}", "!x y"),
    *("{<<: [1]}", "? [a]", "|9", ">+", '"\\U99999999"', '"\\ud800"', "%YAML 9.9", "--- a", "~"),
    "[&a [x, x, x, x], "
    + ", ".join(f"&{b} [{f'*{a}, ' * 9}]" for a, b in zip("abcdefgh", "bcdefghi", strict=True))
    + "]",
    *("[" * 40 + "]" * 40, "[" * 2000, "{a: " * 2000, "- " * 2000),
]


@cache
def sound_data(name):
    return plain(parse_yaml(sound_study(name), name))


@cache
def settings_by_model():
    """The names and choices that each part may have, which the presets use only some of."""
    models = [holder[key] for holder, key in places(study_schema()) if key == "properties"]
    return [
        {
            name: [each for at, key in places(about) if key == "enum" for each in at[key]]
            for name, about in model.items()
        }
        for model in filter(None, models)
    ]


def with_another_setting(rng, data):
    parts = [data, *(at[key] for at, key in places(data) if isinstance(at[key], dict))]
    part = rng.choice(parts)
    fitting = [model for model in settings_by_model() if part.keys() <= model.keys()]
    name, choices = rng.choice(list(rng.choice(fitting or settings_by_model()).items()))
    usual = [rng.choice(NUMBERS), rng.choice(NUMBERS), True, False, odd_text(rng), odd_value(rng)]
    part[name] = rng.choice(choices or usual)


def cut_down(rng, data):
    """With fewer steps, a case is quicker and its damage likelier to be played."""
    steps = data["timeline"]
    kept = sorted(rng.sample(range(len(steps)), 2))
    small = {name: data[name] for name in data if name != "bonus" or "parts" not in data[name]}
    return json.loads(json.dumps(small | {"timeline": [steps[at] for at in kept]}))


def damaged(rng):
    name = rng.choice([*STUDIES, *["everything"] * 5])
    text, data = sound_study(name), cut_down(rng, sound_data(name))
    match rng.randrange(16):
        case 0:
            return mutations.mutated_bytes(rng, text.encode())
        case 1:
            return as_bytes(mutations.mutated_lines(rng, text))
        case 2:
            return mutations.reencoded(rng, mutations.mutated_lines(rng, text))
        case 3:
            holder, key = rng.choice(list(places(data)))
            holder[key] = "HERE"
            return json.dumps(data).replace('"HERE"', rng.choice(YAML_ODDITIES)).encode()
        case 4:
            levels = [str(level) for level in range(rng.choice([1, 2, 9, 300]))]
            crossed = {f"f{number}": levels for number in range(rng.choice([1, 3, 40]))}
            data[rng.choice(["factors", "within"])] = crossed
            rng.choice(data["timeline"])[rng.choice(["mix", "for_each", "when"])] = list(crossed)
        case 5 | 6 | 7:
            holder, key = rng.choice([p for p in places(data) if isinstance(p[0][p[1]], str)])
            holder[key] = rng.choice(NUMBERS) if holder[key][:1].isdigit() else odd_text(rng)
        case 8 | 9 | 10:
            data = mutations.mutated_data(rng, data)
        case _:
            for _ in range(rng.choice([1, 1, 2])):
                with_another_setting(rng, data)
    return json.dumps(data).encode()


def play(study, rng, most_actions=25):
    """A study that opens must also run."""
    design, banks, now = design_of(study.version_id), banks_of(study.version_id), timezone.now()
    condition, seed = rng.choice(design.conditions), str(rng.random())
    plan = draw_plan(condition, banks, seed=seed)
    run = Play(condition, seed, lambda position: plan.entries[position].entry)
    progress = begin(condition, plan, now)
    bot = Population(design, banks, Judge()).member(condition.name, seed)
    for _ in range(most_actions):
        if progress.ending:
            break
        scene = run.scene(progress, now)
        json.dumps(scene.screen, allow_nan=False)
        action, measured = respond(bot, scene.screen)
        if action is None:
            now += timedelta(milliseconds=scene.wake_in_ms)
            continue
        with suppress(InvalidAction):  # a bot's guess may not fit an odd scale
            move = run.act(progress, action, Client(**measured), now)
            json.dumps([move.rows, move.answers], allow_nan=False)
            progress = move.progress
    if design.bonus:
        design.bonus.cents(progress.earned)


def test_study_files(campaign, cli, client, tmp_path):
    for name in STARTER_BANKS:
        install_starter_bank(name)
    for number, rng in enumerate(campaign.cases(60)):
        file = tmp_path / f"{number}.yaml"
        file.write_bytes(damaged(rng))
        with campaign.trying(str(file)):
            results = [cli("study", "load", file)]
            if study := Study.objects.first():
                results += [cli("study", verb, "--", study.slug) for verb in ("check", "open")]
                study.refresh_from_db()
            assert all(each.exit_code == 0 or "Error: " in each.stderr for each in results)
            if opened := bool(study and study.version_id):
                assert client.get(f"/s/{study.slug}/?participant=1").status_code == 200
                play(study, rng)
            campaign.count(accepted=opened)
            transaction.set_rollback(True)
    campaign.conclude()
