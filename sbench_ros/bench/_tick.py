"""How long a reasoner takes over one tick, when its model takes no time."""

from collections.abc import Iterator

from sbench_ros.agent.baselines.openral.package import why_absent
from sbench_ros.bench._mock_server import instant_server
from sbench_ros.bench._reasoners import PEER, SITUATION, reasoners
from sbench_ros.bench.figure import BenchOptions, Figure, median_ms


def measure(options: BenchOptions) -> Iterator[Figure]:
    with instant_server() as server:
        times = median_ms(reasoners(server), options.rounds)
    method = (
        "From building the prompt to a validated skill call, against a local server that answers "
        f"at once; {SITUATION}. Ours is the ledger planner with the sectioned arm, without the "
        f"reply cache. Median of {options.rounds}, in turns."
    )
    yield Figure("tick", "ms", method, *times, peer=PEER, target=0.5, absent=why_absent())
