"""What the tests do on a release's database, through `Site.call`.

Each imports what it needs when it is called, by which time Django has been set up.
"""


def finish_every_run():
    from django.utils import timezone

    from experiments.paradigms.base import Client
    from experiments.simulation import Judge, Population, respond
    from experiments.versions import banks_of, design_of
    from participants import effects, playing
    from participants.models import Run

    endings = []
    for run in Run.objects.filter(study__slug="kept", ending=""):
        population = Population(design_of(run.version_id), banks_of(run.version_id), Judge())
        bot = population.member(run.condition, "later")
        while True:
            effects.settle(run.token, timezone.now(), simulated=True, bot=bot)
            state = playing.current_state(run.token, timezone.now())
            if state["screen"]["type"] == "end":
                break
            action, _ = respond(bot, state["screen"])
            playing.act(run.token, state["seq"], action, Client(), timezone.now())
        endings.append(state["screen"]["status"])
    return endings


def finish_the_panel():
    """Its experts take turns, and give every item the first label. Returns where they end."""
    from django.utils import timezone

    from experiments.paradigms.base import Client
    from participants import effects, playing
    from participants.models import Run
    from tests.support.jobs import perform_all

    tokens = Run.objects.filter(study__slug="panel").values_list("token", flat=True)
    stages = {}
    for token in [*tokens] * 10:
        now = effects.settle(token, timezone.now(), simulated=True)
        state = playing.current_state(token, now)
        stages[token] = state["screen"]["stage"]
        if stages[token] != "done":
            action = {"label": "A"} if stages[token] == "item" else {"next": True}
            playing.act(token, state["seq"], action, Client(), now)
        perform_all()
    return list(stages.values())


def finish_every_job():
    from core.models import Job
    from tests.support.jobs import let_leases_lapse, perform_all

    let_leases_lapse()
    perform_all()
    return list(Job.objects.order_by("pk").values_list("status", flat=True))


def digests():
    """The current version's, and for each version what today's code makes of its file and banks."""
    from experiments.studies import find_study
    from experiments.studyfile.reader import read_study
    from experiments.versions import banks_of, digest_of

    study = find_study("kept")
    return study.version_id, [
        digest_of(read_study(version.text, "study.yaml").design, banks_of(version.digest))
        for version in study.versions.all()
    ]


def visit(account, paths):
    """Each page's status and content."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client()
    client.force_login(User.objects.get(username=account))
    responses = {path: client.get(path, follow=True) for path in paths}
    return {path: (each.status_code, each.getvalue()) for path, each in responses.items()}


def holdings():
    """What a backup brings that no export shows."""
    from hashlib import sha256

    from core.models import Job, JobFile, Membership
    from participants.pay.models import Entry
    from participants.rights.models import Withdrawal
    from stimuli.media import find_media
    from stimuli.models import BankItem

    image = find_media(BankItem.objects.get(code="colour").image)
    team = Membership.objects.filter(subject__startswith="experiments.")
    return {
        "image_is_whole": sha256(image.read_bytes()).hexdigest() == image.stem,
        "team": sorted(team.values_list("user__username", "role")),
        "owed": Entry.objects.owed().total(),
        "withdrawn": sorted(Withdrawal.objects.values_list("was", flat=True)),
        "last_job": Job.objects.latest("pk").status,
        "job_file": bytes(JobFile.objects.get().content),
    }


def make_rooms_recent():
    """As if their server had only just stopped. Each open one's ticks, and its run's path."""
    from django.utils import timezone

    from participants.rooms.models import Player, Room

    Room.objects.update(attended_at=timezone.now(), leased_until=timezone.now())
    players = Player.objects.filter(room__status=Room.Status.OPEN)
    return [(each.room.ticks, each.run.get_absolute_url()) for each in players]
