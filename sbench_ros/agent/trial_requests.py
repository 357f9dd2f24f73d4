"""The preflight's requests: one of each kind that the run's own planner and arms will send."""

import io
from collections.abc import Iterable
from contextlib import closing, suppress

from PIL import Image

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.planners.base import HouseInfo, Planner
from sbench_ros.agent.planners.progress import ProgressJudge
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.model import TRIAL_TEXT, Model, ModelError, ModelReply, ModelRequest, Picture
from sbench_ros.core.perception import EXO, Frame, Observation, Pose
from sbench_ros.memory.arm import Arm

_ROOM = "hall"
_FRAME_SIZE = (640, 368)


class _Collector:
    """A model that keeps the first request of each kind, and never makes a call."""

    def __init__(self) -> None:
        self.requests: dict[tuple[object, ...], ModelRequest] = {}

    def complete(self, request: ModelRequest) -> ModelReply:
        has_pictures = any(isinstance(part, Picture) for part in request.parts)
        self.requests.setdefault((request.role, repr(request.tools), has_pictures), request)
        return ModelReply({})


def trial_requests(
    arms: Iterable[tuple[type[Arm], SessionSettings]],
    planner: type[Planner] | None,
    settings: SessionSettings,
    *,
    takes_images: bool,
    judges: bool,
) -> list[ModelRequest]:
    """One request for each role and set of tools, about an empty room that no episode has."""
    collector, view = _Collector(), _empty_room()
    for arm, own in arms:
        # An arm that fails here fails in its own units too, which then say why.
        with suppress(ModelError):
            try_arm(arm, own, collector, planner, takes_images=takes_images)
    if judges:
        caller = ToolCaller(collector, lambda call: None)
        judge = ProgressJudge(caller, settings.progress, None, images=settings.judge_images)
        judge.progress(TRIAL_TEXT, [view])
    return list(collector.requests.values())


def try_arm(
    arm: type[Arm],
    settings: SessionSettings,
    model: Model,
    planner: type[Planner] | None = None,
    *,
    takes_images: bool,
) -> None:
    """Have an arm write one sentence, and recall for one request. Raises `ModelError`."""
    view, house = _empty_room(), HouseInfo((_ROOM,), ())
    session = AgentSession(
        arm,
        model,
        house,
        settings,
        takes_images=takes_images,
        report=lambda _: None,
        planner=planner,
    )
    with closing(session):
        session.perceive([view], [])
        session.hear(Prompt(view.index, text=TRIAL_TEXT))
        session.hear(Prompt(view.index, is_request=True, text=TRIAL_TEXT, budget=1))
        session.tick("request")


def _empty_room() -> Observation:
    jpeg = io.BytesIO()
    Image.new("RGB", _FRAME_SIZE, "gray").save(jpeg, "JPEG")
    frames = (Frame(EXO, jpeg.getvalue()),)
    return Observation(0, 1, False, _ROOM, (), Pose(), holding=False, frames=frames)
