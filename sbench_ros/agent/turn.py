"""What passes between the relay and the player of an interactive run."""

from dataclasses import dataclass

from sbench_ros.agent.planners.base import HouseInfo, LastSkill, RequestStatus
from sbench_ros.core.dialogue import Outcome, Skill
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render
from sbench_ros.memory.arm import Utterance

Action = Skill | Outcome  # A skill to run, or the answer to the request.
ANSWERS = {"done": Outcome.DONE, "abort": Outcome.ABORT}

WITHDRAWN = "the player has withdrawn from the query"  # The relay's error, which leaves no row.


@dataclass(frozen=True)
class Turn:
    """All that one decision is made on. `last` is None at the first turn of a request."""

    house: HouseInfo
    house_rules: str
    request: Utterance
    status: RequestStatus
    now: Observation
    last: LastSkill | None

    def targets(self, kind: str) -> list[str]:
        """The rooms, or the ids of the objects or of the receptacles that are here."""
        if kind == "room":
            return list(self.house.rooms)
        is_receptacle = kind == "receptacle"
        return [item.id for item in self.now.inventory if item.is_receptacle == is_receptacle]

    @property
    def text(self) -> str:
        """The request and what the robot perceives, as our planners put them to a model."""
        values = {"request": self.request, "status": self.status, "last": self.last}
        return render("agent/prompts/turn.j2", observation=self.now, **values)
