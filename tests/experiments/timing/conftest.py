import pytest

from tests.experiments.timing.support import KINDS
from tests.support import sitting


@pytest.fixture(autouse=True)
def banks(monkeypatch):
    sorted_by = [each.model_copy(update={"extra": {"sort": each.id}}) for each in KINDS]
    many = [KINDS[0].model_copy(update={"id": f"m{n}", "topic": str(n)}) for n in range(51)]
    unsure = [each.model_copy(update={"ai_confidence": None}) for each in KINDS]
    for name, items in {"kinds": KINDS, "sorted": sorted_by, "unsure": unsure}.items():
        monkeypatch.setitem(sitting.BANKS, name, items)
    monkeypatch.setitem(sitting.BANKS, "many", [i.model_copy(update={"extra": {}}) for i in many])
