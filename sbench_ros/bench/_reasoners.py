"""Our reasoner and OpenRAL's in one situation, each about to decide on its first skill."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, islice, product

from sbench_ros.agent.baselines.openral.package import VERSION, load, why_absent
from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.agent.planners.base import HouseInfo, RequestStatus
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.bench._mock_server import InstantServer
from sbench_ros.bench.figure import Side
from sbench_ros.config.loading import load_settings
from sbench_ros.core.dialogue import MemoryFile, Prompt
from sbench_ros.core.perception import Item, Observation, Pose
from sbench_ros.core.templates import render
from sbench_ros.core.tool import name_of
from sbench_ros.memory.arms.sectioned import Sectioned
from sbench_ros.memory.arms.sectioned.entry import TITLES, MemoryEntry, timestamp_of
from sbench_ros.memory.arms.sectioned.store import FILE, MemoryStore

PEER = f"OpenRAL {VERSION}"
OURS, THEIRS = "ours", "theirs"

_ENTRIES = 20
_ROOMS = ("kitchen", "hall", "living room", "study", "bedroom", "bathroom")
_PLACES = ("countertop", "dining table", "shelf", "fridge")
_KINDS = ("apple", "mug", "fork", "book", "cloth", "pen")
_HOUSE = HouseInfo(_ROOMS, (*_PLACES, "desk", "sofa", "bed", "drawer"))
_RECEPTACLES = [
    Item(f"r{n:06x}", kind, "brown", True, (n, 0.0, 0.4)) for n, kind in enumerate(_PLACES)
]
_OBJECTS = [
    Item(f"o{n:06x}", kind, color, False, (n / 4, 0.1, 0.9), "on", place.id, place.kind)
    for n, ((kind, color), place) in enumerate(
        zip(product(_KINDS, ("red", "blue")), cycle(_RECEPTACLES[:3]))
    )
]
_NOW = Observation(0, 1, False, _ROOMS[0], (*_RECEPTACLES, *_OBJECTS), Pose(), False, ())
_REQUEST = "Put the red apple away."
_PARAMETERS = {"target": _OBJECTS[0].id, "destination": _RECEPTACLES[2].id}

SITUATION = (
    f"six skills, {_ENTRIES} memory entries, {len(_NOW.inventory)} things in view, no images"
)


def memory_of(size: int) -> str:
    """A MEMORY.md with this many different entries."""
    facts = islice(zip(cycle(TITLES), cycle(product(_KINDS, _PLACES))), size)
    return MemoryStore(
        MemoryEntry(section, f"The {kind} number {n} belongs on the {place}", 0.5, timestamp_of(n))
        for n, (section, (kind, place)) in enumerate(facts)
    ).markdown()


def reasoners(server: InstantServer) -> list[Side]:
    """Our reasoner, and OpenRAL's if it is installed. A tick that yields no skill raises."""
    return [_ours(server)] if why_absent() else [_ours(server), _theirs(server)]


def _ours(server: InstantServer) -> Side:
    arguments = {"skill": "pick_and_place", **_PARAMETERS, "finishes_task": True, "patience_s": 0}
    server.answer(OURS, "ExecuteRskill", arguments)
    # No key of the user's is sent, since no variable has this name.
    changes = {"name": "model", "base_url": server.url(OURS), "api_key_env": "SBENCH_NO_KEY"}
    endpoint = load_settings(None, {}).model.model_copy(update=changes)
    model = OpenAIAgent({"planner": endpoint}, seed=0).model(repeat=0)
    memory = [
        MemoryFile("memory.json", b'{"format": 1, "next_stamp": 1}'),
        MemoryFile(FILE, memory_of(_ENTRIES).encode()),
    ]

    def tick(session: AgentSession) -> None:
        if not (turn := session.tick("request")).skill:
            raise RuntimeError(f"our reasoner chose no skill: {turn.tick}")

    def prepare() -> Callable[[], None]:
        settings = SessionSettings(planner="ledger")
        session = AgentSession(
            Sectioned, model, _HOUSE, settings, takes_images=False, report=lambda _: None
        )
        session.load(memory)
        session.perceive([_NOW], [])
        session.hear(Prompt(_NOW.index, is_request=True, text=_REQUEST))
        return partial(tick, session)

    return prepare


def _theirs(server: InstantServer) -> Side:
    """OpenRAL's reasoner with its own client and connection, so that nothing of ours is timed."""
    load()
    from openral_reasoner import ContextRenderer, MissionState, ReasonerCore
    from openral_reasoner import MemoryStore as OpenRALStore
    from openral_reasoner.tool_use import OpenAICompatibleToolUseClient, _skill_id_to_tool_name

    from sbench_ros.agent.baselines.openral import openral_types as situation

    function = _skill_id_to_tool_name(f"{situation.SKILL_PREFIX}pick_and_place")
    server.answer(THEIRS, function, {"goal_params_json": _PARAMETERS})
    client = OpenAICompatibleToolUseClient(model_id="model", base_url=server.url(THEIRS))
    palette = situation.palette([name_of(tool) for tool in Sectioned.tools])
    world = situation.world_state(_NOW)
    robot = render("agent/prompts/openral/robot.j2", house=_HOUSE, now=_NOW, status=RequestStatus())
    context = ContextRenderer(robot_model=robot)
    context.set_memory_block(OpenRALStore.from_markdown(memory_of(_ENTRIES)).to_context_block())
    context.set_mission(MissionState.from_prompt(_REQUEST))

    def tick(core: ReasonerCore) -> None:
        result = core.tick(world_state=world, renderer=context, palette=palette, force=True)
        if not result.tool_call:
            raise RuntimeError(f"OpenRAL chose no skill: {result}")

    return lambda: partial(tick, ReasonerCore(client=client, system_prompt=situation.SYSTEM_PROMPT))
