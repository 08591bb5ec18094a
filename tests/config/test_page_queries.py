"""No admin page makes more queries as runs and items are added."""

import pytest

from analysis import results_pages
from benchmarks import _crowd
from benchmarks._tour import MOST_QUERIES, Tour

pytestmark = pytest.mark.django_db


def test_every_page_makes_as_many_queries_with_ten_times_the_data(monkeypatch):
    monkeypatch.setattr(results_pages, "MOST_RUNS_AT_ONCE", 0)
    _crowd.build(runs=12, items=30, trials=2)
    _crowd.store_results()
    tour = Tour()
    first = {page: tour.visit(page) for page in tour.pages}  # which fills the caches
    assert [page for page, visit in first.items() if visit.status == 404] == []
    assert [page for page, visit in first.items() if visit.queries > MOST_QUERIES] == []
    few = {page: tour.visit(page).queries for page, visit in first.items() if visit.status == 200}

    _crowd.add_runs(108)
    _crowd.add_items(270)
    many = {page: tour.visit(page).queries for page in few}
    # Some have just read the larger bank into their caches.
    many |= {page: tour.visit(page).queries for page in few if many[page] != few[page]}
    assert many == few
    assert {"index", "study_results (open)", "study_launch (draft)", "run_screen"} <= few.keys()
