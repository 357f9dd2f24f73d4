"""`sbench check-arm`."""

from pathlib import Path

from sbench_ros.cli.terminal import printable
from sbench_ros.config.extensions import check_arm
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError, as_text
from sbench_ros.core.tokens import count_tokens
from sbench_ros.validation.arm_check import ArmCheck

_SAMPLE_LINES = 3


def check_arms(arms: list[str] | None, config: Path | None, perception: str | None) -> int:
    """Try each arm, and print what it lacks. Returns the exit status."""
    if not (arms or config):
        raise InputError("name an arm, such as my_arm:MyArm, or give a settings file to --config")
    # No model is asked, whichever agent the file names.
    flags = {"arms": ",".join(arms or ()) or None, "perception": perception, "agent": "reference"}
    settings = load_settings(config, flags)
    for spec in settings.arms:
        check_arm(spec, settings.arm_choices.folders)
    reasoner, faults = GraphConfig(settings).reasoner(privileged=False), 0
    for name in settings.arm_names:
        print(printable(name))
        check = ArmCheck(*reasoner.for_arm(name))
        try:
            for result in check.results():
                faults += bool(result.fault)
                verdict = (
                    f"FAILED  {result.name}: {result.fault}"
                    if result.fault
                    else f"ok      {result.name}"
                )
                print(f"  {printable(verdict)}", flush=True)
        except ModelError as error:
            faults += 1
            print(f"  FAILED  {printable(str(error))}")
            continue
        if not (shown := check.sample):
            print("  It showed nothing, so these checks say little.")
            continue
        counts = f"{round(count_tokens(shown)):,} tokens"
        print(f"  For one request it showed about {counts}:")
        for line in "\n".join(as_text(shown)).splitlines()[:_SAMPLE_LINES]:
            print(f"    {printable(line[:120])}")
    return int(faults > 0)
