import gc
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from benchmarks._rig.services import running_redis
from config.cli import main
from tests.support.site import running_site

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
# These are about what is drawn, typed or computed. Other tests store the same things on both.
ON_ONE_DATABASE = (
    *("tests/browser/", "tests/experiments/builder/", "tests/relylab/"),
    *("tests/analysis/test_psychds_scripts.py", "tests/analysis/test_outcomes.py"),
    *("tests/config/test_presets.py", "tests/experiments/test_puzzle_presets.py"),
    *("tests/analysis/llm/test_command.py", "tests/stimuli/llm/advice/test_studies.py"),
    "tests/participants/model_player/test_screens.py",
    "tests/analysis/rehearsal/test_flaws.py",
    "tests/experiments/bundle/test_round_trip.py::test_a_preset",
    "tests/walk/test_walk.py::test_nothing_leaks",  # the right person's walk runs on both
    *("tests/config/test_page_queries.py", "tests/walk/test_headers.py"),
    *("tests/config/test_logs.py", "tests/config/test_study_commands.py::test_a_bad_setting"),
    *("tests/analysis/power/test_statistics.py", "tests/analysis/power/test_command.py"),
    "tests/analysis/test_rounds.py::test_the_scripts",
    "tests/participants/test_bots.py::test_skill_is",
    "tests/participants/test_bots.py::test_trust_and_noise",
    "tests/stimuli/llm/test_providers.py::test_the_site_its_jobs_and_its_commands_load",
)
# These are about Celery or several servers, which go with PostgreSQL.
ON_POSTGRESQL_IF_THERE = (
    "tests/config/test_worker.py::test_a_worker_makes_a_report",
    "tests/config/test_monitor_servers.py",
    "tests/analysis/power/test_pages.py::test_celery_shares",
)
STILL_ON_BOTH = {"test_interruptions.py", "test_main_job.py", "test_monitor.py", "test_rights.py"}


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test that would be skipped")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Only these tests can differ between databases, so only they run on both."""
    # The walks are slow, and at the end they would leave the other processes idle.
    items.sort(key=lambda item: not item.nodeid.startswith("tests/walk/"))
    for item in items:
        if item.nodeid.startswith(ON_POSTGRESQL_IF_THERE):
            item.add_marker("production")
        if item.nodeid.startswith(ON_ONE_DATABASE) and item.path.name not in STILL_ON_BOTH:
            continue
        on_a_server = "site" in item.fixturenames or hasattr(
            getattr(item, "module", None), "running_site"
        )
        if (
            on_a_server
            or item.get_closest_marker("django_db")
            or {"db", "transactional_db"} & {*item.fixturenames}
        ):
            item.add_marker("database")


def pytest_collection_finish():
    """Walking all that the tests imported, again and again, took an eighth of their time."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 100)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which live beside the checkout and not in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def cli():
    """Runs the command in this process. A traceback fails the test."""

    def run(*args):
        return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)

    return run


@pytest.fixture
def redis_url():
    """A server of the test's own, so that no other takes its messages."""
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with running_redis() as redis:
        yield redis.url


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A real server, on the same kind of database as the other tests."""
    with running_site(tmp_path_factory.mktemp("site")) as site:
        yield site
