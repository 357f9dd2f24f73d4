"""How much a reasoner sends its model in one tick."""

from collections.abc import Iterator

from sbench_ros.agent.baselines.openral.package import why_absent
from sbench_ros.bench._mock_server import instant_server
from sbench_ros.bench._reasoners import OURS, PEER, SITUATION, THEIRS, reasoners
from sbench_ros.bench.figure import BenchOptions, Figure


def measure(options: BenchOptions) -> Iterator[Figure]:
    """Measure one round only, since a size does not vary."""
    sizes = []
    with instant_server() as server:
        for name, prepare in zip((OURS, THEIRS), reasoners(server), strict=False):
            prepare()()
            sizes.append(len(server.last_request(name)))
    method = f"The HTTP body of one tick, as the server receives it; {SITUATION}."
    yield Figure("request", "bytes", method, *sizes, peer=PEER, target=0.25, absent=why_absent())
