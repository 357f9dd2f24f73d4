"""What episode.launch.py needs: the node table for its arguments, and the runner beside it."""

import atexit
import json
import math
import shlex
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sbench_ros.agent.baselines.external import EXTERNAL
from sbench_ros.cli._run import run_in_terminal
from sbench_ros.cli.terminal import exit_status
from sbench_ros.config.graph_config import Process
from sbench_ros.config.loading import load_settings
from sbench_ros.config.settings import WITHOUT_MODEL
from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import end_with_parent
from sbench_ros.runner.domain import Domain, claim_domain
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.policy import adopt_policy
from sbench_ros.runner.run import missing_rows, preflight, run_on_graphs
from sbench_ros.runner.vllm_server import VllmServer, find_flags, presets
from sbench_ros.runner.workers import external_agent_notice, launched_graph
from sbench_ros.skills.policy_settings import LEARNED

_VLLM_WAIT_S = 1800  # The first start downloads the weights.

ARGUMENTS = {
    "episode": "An episode file, or a folder of them. Default: examples/tidy-a.yaml.",
    "arm": "The memory, or an external agent's label. Default: config's only one, or notes.",
    "agent": "What decides: reference, openai, external, or any installed agent.",
    "out": "The run folder. Default: one under runs/.",
    "config": "A settings file, or a preset's name.",
    "model": "The model's name, for the openai agent.",
    "base_url": "The model server, ending in /v1.",
    "api_key_env": "The environment variable that holds the model server's key.",
    "perception": "camera, detector or auto.",
    "planner": "stepwise, plan-first or ledger.",
    "clock": "lockstep or realtime.",
    "world": "builtin or molmospaces.",
    "robot_dir": "For molmospaces: a robot to use in place of its download.",
    "executor": "instant, scripted or vla.",
    "policy_url": "For vla: the policy server, as ws://HOST:PORT.",
    "policy_name": "For vla: the policy's name. Default: the server's own.",
    "policy_joints": "For vla: absolute, relative or velocity, unless the server says.",
    "navigation": "teleport, drive, external or auto.",
    "seed": "Seeds the agent.",
    "repeats": "How often to run each episode.",
    "limit": "Run a subset of at most N episodes.",
    "server_moved": "true, to resume a run whose server only has a new address.",
    "max_cost": "Stop once the run folder has spent this many US dollars.",
    "cache": "What to share with other runs: all, recordings or none.",
    "vllm": "Also start vLLM, with a preset (qwen_vl, cosmos3) or a file of its flags.",
    "vllm_wait_s": f"How long vLLM may take to become healthy. Default: {_VLLM_WAIT_S}.",
}


@dataclass(frozen=True)
class Launch:
    """What the launch file starts. Keep it while the graph runs, as it holds the domain."""

    processes: list[Process]
    environment: dict[str, str]
    exports: dict[str, str]  # The part of it that other nodes need to join the graph.
    runner_arguments: list[str]
    domain: Domain
    sidecar: VllmServer | None


def prepare(arguments: Mapping[str, str], logs: Path) -> Launch:
    """Check the input, or exit with status 2 before any node has started."""
    given = {name: value for name, value in arguments.items() if value}
    prepared = []

    def check() -> int:
        plan = _plan(given)
        domain = claim_domain(fall_back=False)  # Before the minutes that a model takes to load.
        try:
            sidecar = _start_sidecar(plan, given, logs / "vllm.log")
            preflight(plan)
        except BaseException:
            domain.claim.close()
            raise
        processes = plan.graph.processes(privileged=plan.jobs[0].context.privileged)
        environment = domain.environment(plan.settings.discovery)
        if plan.graph.is_external:
            print(external_agent_notice(plan.settings, domain), flush=True)
        runner_arguments = [json.dumps(given)]
        if plan.settings.executor == "vla":
            runner_arguments.append(plan.settings.policy.model_dump_json(include=LEARNED))
        exports = domain.exports(plan.settings.discovery)
        prepared.append(Launch(processes, environment, exports, runner_arguments, domain, sidecar))
        return 0

    if status := exit_status(check):
        raise SystemExit(status)
    return prepared[0]


def main() -> int:
    """The runner's process. It is given the launch arguments, and the trial call's findings."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()
    if len(sys.argv) < 2 or not sys.argv[1].startswith("{"):
        sys.exit("The runner is started by episode.launch.py. To run by hand, use `sbench run`.")
    given = json.loads(sys.argv[1])
    command = ["ros2", "launch", "sbench_ros", "episode.launch.py"]
    command += [f"{name}:={value}" for name, value in given.items()]

    def run() -> int:
        plan = _plan(given)
        if plan.settings.executor == "vla":
            adopt_policy(plan, json.loads(sys.argv[2]))
        graphs = partial(launched_graph, plan)
        sweep = partial(run_on_graphs, plan, shlex.join(command), open_graphs=graphs)
        return run_in_terminal(plan, sweep)

    return exit_status(run)


def _server(given: Mapping[str, str]) -> str | None:
    """The preset or file that `vllm` names. With `true`, that is the preset in `config`."""
    name = given.get("vllm", "false")
    if name.lower() == "false":
        return None
    if name.lower() != "true":
        return name
    if given.get("config") not in presets():
        raise InputError(f"vllm: name a preset ({', '.join(presets())}) or a file of vLLM's flags")
    return given["config"]


def _start_sidecar(plan: Plan, given: Mapping[str, str], log: Path) -> VllmServer | None:
    """Start vLLM, if it is asked for and there is work for it."""
    if (server := _server(given)) is None:
        return None
    if plan.settings.agent in WITHOUT_MODEL:
        raise InputError(f"vllm: the {plan.settings.agent} agent uses no model; add agent:=openai")
    if not plan.settings.model.name:
        raise InputError("vllm: name the model to serve, as model:=NAME")
    sidecar = VllmServer(plan.settings.model, find_flags(server), log)
    wait_s = _seconds(given.get("vllm_wait_s", str(_VLLM_WAIT_S)))
    if not missing_rows(plan):
        return None
    # Not at launch's shutdown: the nodes must end first, or their last calls would fail.
    atexit.register(sidecar.stop)
    sidecar.start(wait_s)
    return sidecar


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f"vllm_wait_s: expected a number of seconds above 0, not {text!r}")


def _plan(given: Mapping[str, str]) -> Plan:
    flags = {name: value for name, value in given.items() if not name.startswith("vllm")}
    episode, config, out = (flags.pop(name, None) for name in ("episode", "config", "out"))
    if (moved := flags.pop("server_moved", "false").lower()) not in ("true", "false"):
        raise InputError(f"server_moved: expected true or false, not {moved!r}")
    if episode is None and config is None:
        episode = str(share_folder() / "examples" / "tidy-a.yaml")
    if server := _server(given):
        find_flags(server)  # A misspelt preset is the cause, and not the model that it would name.
        if config is None:
            config = server if server in presets() else None
            flags.setdefault("agent", "openai")
    settings = Path(config).expanduser() if config else None
    arms = flags.pop("arm", None) or _default_arm(settings, flags.get("agent"))
    plan = make_plan(
        settings,
        Path(out).expanduser() if out else None,
        episodes=[str(Path(episode).expanduser())] if episode else None,
        arms=arms,
        server_moved=moved == "true",
        **flags,
    )
    if len({job.context.privileged for job in plan.jobs}) > 1:
        raise InputError("arm: one launch cannot mix oracle arms with others; use `sbench run`")
    return plan


def _default_arm(config: Path | None, agent: str | None) -> str:
    settings = load_settings(config, {"agent": agent})
    if len(settings.arms) == 1:
        return settings.arms[0].name
    return EXTERNAL if settings.agent == EXTERNAL else "notes"
