import pytest

from tests.fuzz.campaign import Campaign


def pytest_addoption(parser):
    parser.addoption("--fuzz-scale", type=int, default=1, help="run this many times the cases")
    parser.addoption("--fuzz-seed", type=int, default=0, help="draw other cases")


@pytest.fixture
def campaign(request, db):
    option = request.config.getoption
    return Campaign(request.node.name, option("--fuzz-seed", 0), option("--fuzz-scale", 1))
