"""Run every check, so that none can hang or hold up the rest."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from django.db import connection

from core.addresses import use_sub_path
from operations.doctor import background, backups, database, durability, files, safety, site
from operations.doctor.findings import Finding, Findings, Level, Outcome, fault, ok, reason
from operations.doctor.language_models import language_models

SECONDS_FOR_A_CHECK = 30


@dataclass(frozen=True)
class Check:
    name: str
    """Scripts may rely on it."""
    title: str
    look: Callable[[], Findings]
    needs: str = ""
    """A check that must have passed, or a variable that must have been readable."""


CHECKS = [
    Check("folder", "Data folder", files.data_folder),
    Check("disk", "Disk", files.disk),
    Check("open_files", "Open files", files.open_files),
    Check("database", "Database", database.answers, needs="DATABASE_URL"),
    Check("tables", "Tables", database.tables, needs="database"),
    Check("durability", "Durability", durability.durability, needs="database"),
    Check("redis", "Redis", background.redis_answers, needs="REDIS_URL"),
    Check("workers", "Workers", background.workers, needs="redis"),
    Check("jobs", "Jobs", background.jobs, needs="tables"),
    Check("keys", "Secret key", safety.keys, needs="RELYLAB_SECRET_KEY"),
    Check("tokens", "Stored tokens", safety.stored_tokens, needs="tables"),
    Check("language_models", "Language models", language_models, needs="tables"),
    Check("debug", "Debugging", safety.debugging),
    Check("address", "Address", site.address, needs="RELYLAB_URL"),
    Check("site", "Site", site.reachable, needs="RELYLAB_URL"),
    Check("images", "Images", files.images, needs="tables"),
    Check("administrator", "Administrator", safety.administrator, needs="tables"),
    Check("two_factor", "Two-factor", safety.second_factor, needs="tables"),
    Check("django", "Django's checks", safety.djangos_checks),
    Check("backups", "Backups", backups.schedule, needs="RELYLAB_BACKUP_DIR"),
    Check("last_backup", "Last backup", backups.latest, needs="tables"),
]


def examine(malformed: Mapping[str, Finding]) -> Iterator[Outcome]:
    """`malformed` has the variables that the settings had to do without."""
    yield Outcome("settings", "Settings", [*malformed.values()] or [ok("All can be read.")])
    wanting = {name: name for name in malformed}
    for check in CHECKS:
        if cause := wanting.get(check.needs):
            findings = [Finding(Level.SKIPPED, f"Not checked until {cause} is in order.")]
            wanting[check.name] = cause
        else:
            findings = _patiently(check.look)
            if any(each.level != Level.OK for each in findings):
                wanting[check.name] = f"'{check.title}'"
        if findings:
            yield Outcome(check.name, check.title, findings)


def _patiently(look: Callable[[], Findings]) -> list[Finding]:
    """In a thread that can be left behind, since a disk or a look-up of a name has no time-out."""
    findings: list[Finding] = []

    def run() -> None:
        use_sub_path()
        try:
            for finding in look():
                findings.append(finding)
        except Exception as error:
            remedy = "Mend any other fault first. If this one stays, report it as relylab's bug."
            findings.append(fault(f"This check could not finish ({reason(error)}).", remedy))
        finally:
            connection.close()

    thread = threading.Thread(target=run, name="doctor", daemon=True)
    thread.start()
    thread.join(SECONDS_FOR_A_CHECK)
    if thread.is_alive():
        cause = f"This check got no answer in {SECONDS_FOR_A_CHECK} seconds."
        remedy = "Look for an overloaded machine, a stalled disk or network, or a locked table."
        return [*findings, fault(cause, remedy)]
    return findings
