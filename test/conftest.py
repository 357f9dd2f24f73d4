import os

import pytest
from hypothesis import settings

from sbench_ros.config.environment import dds_variables

os.environ.update(dds_variables("localhost"))
os.environ.setdefault("MUJOCO_GL", "osmesa")
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache_of_fixtures(tmp_path_factory):
    os.environ["SBENCH_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has an empty shared cache."""
    monkeypatch.setenv("SBENCH_CACHE_DIR", str(folder := tmp_path_factory.mktemp("cache")))
    return folder
