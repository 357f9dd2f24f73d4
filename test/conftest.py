import os

from hypothesis import settings

from sbench_ros.config.environment import dds_variables

os.environ.update(dds_variables("localhost"))
os.environ.setdefault("MUJOCO_GL", "osmesa")
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
