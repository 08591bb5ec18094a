"""These tests need PyTorch and a real model, so only scripts/real-model collects them."""

import os
from pathlib import Path

import pytest

from tests.browser.conftest import browser, new_context, violations  # noqa: F401

collect_ignore_glob = [] if "REAL_MODEL_ITEMS" in os.environ else ["*.py"]


@pytest.fixture(scope="session")
def folder():
    """It outlasts the run, with the reports and the cache of calls."""
    return Path(os.environ["REAL_MODEL_FOLDER"]).resolve()
