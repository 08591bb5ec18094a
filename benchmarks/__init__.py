"""Measurements that take too long for the tests. Each module has `measure() -> dict`."""
