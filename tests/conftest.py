import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("HDBGEO_TEST_EXAMPLES", 120)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    if data := os.environ.get("HDBGEO_TEST_DATA"):
        monkeypatch.setenv("HDBGEO_TEST_DATA", os.path.abspath(data))
    monkeypatch.chdir(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """A file's bytes may hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None
