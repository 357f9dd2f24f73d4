"""The `external` agent: the user's own ROS node, which runs in place of the reasoner."""

from collections.abc import Mapping

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.core.model import Model, ModelMisconfiguredError

EXTERNAL = "external"
HUMAN, GYM = "human", "gym"
INTERACTIVE = (HUMAN, GYM)  # External agents whose node is our relay.


class ExternalAgent:
    """Stands for that node in a run. Its model calls, if it reports any, are not free."""

    takes_images = True
    identity = EXTERNAL

    def __init__(self, endpoints: Mapping[str, Endpoint], seed: int) -> None:
        pass

    def check(self) -> None:
        """The director looks for the node, once the graph is up."""

    def model(self, repeat: int) -> Model:
        raise ModelMisconfiguredError("with an external agent, no reasoner is to be started")
