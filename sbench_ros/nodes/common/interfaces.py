"""Every topic, service and action of the graph. docs/reference.md explains the public ones."""

from dataclasses import dataclass
from typing import Any

from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, LaserScan
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from sbench_ros import action, msg, srv
from sbench_ros.core import topics
from sbench_ros.core.perception import EXO, WRIST

ORACLE = "/oracle/"
WORLD_SIDE = ("bridge", "executor", "navigator", "director", "scorer", "recorder", "runner")


@dataclass(frozen=True)
class Topic:
    """A topic of the graph. `readers` are the nodes that must miss no message.

    The recorder reads none of the bridge's topics, which the bridge logs by itself.
    """

    name: str
    type: Any
    readers: tuple[str, ...] = ("recorder",)
    latched: bool = False


@dataclass(frozen=True)
class Service:
    """A service or an action."""

    name: str
    type: Any


# Among readers, it stands for whichever node serves /agent/reset.
AGENT = "reasoner"

_SCORED = ("recorder", "scorer")

CLOCK = Topic(topics.CLOCK, Clock, ())
TF = Topic(topics.TF, TFMessage, ())
TF_STATIC = Topic(topics.TF_STATIC, TFMessage, (), latched=True)
JOINT_STATES = Topic(topics.JOINT_STATES, JointState, ())
MAP = Topic(topics.MAP, OccupancyGrid, (), latched=True)
ODOM = Topic(topics.ODOM, Odometry, ())
SCAN = Topic(topics.SCAN, LaserScan, ())
CMD_VEL = "/cmd_vel"  # Twist or TwistStamped.
ROOM = Topic(topics.ROOM, String, ())
INVENTORY = Topic(topics.INVENTORY, msg.Inventory, ())
RAW = {c: Topic(f"/{c}/image_raw", Image, ()) for c in (EXO, WRIST)}
COMPRESSED = {c: Topic(f"/{c}/image_raw/compressed", CompressedImage, ()) for c in (EXO, WRIST)}
CAMERA_INFO = {c: Topic(f"/{c}/camera_info", CameraInfo, ()) for c in (EXO, WRIST)}

OBSERVATION = Topic(topics.OBSERVATION, msg.Observation, ("scorer", AGENT))
HEARTBEAT = Topic(topics.HEARTBEAT, msg.Heartbeat, (AGENT, "director"))
PROMPT = Topic(topics.PROMPT, msg.Prompt, (*_SCORED, AGENT))
ANSWER = Topic(topics.ANSWER, msg.Answer, (*_SCORED, "director"))
TICK = Topic(topics.TICK, msg.Tick, ("recorder", "bridge"))
MODEL_CALL = Topic(topics.MODEL_CALL, msg.ModelCall, _SCORED)
MEMORY_EVENT = Topic(topics.MEMORY_EVENT, msg.MemoryEvent, _SCORED)
MEMORY_READ = Topic(topics.MEMORY_READ, msg.MemoryRead, _SCORED)
GLIMPSE = Topic(topics.GLIMPSE, msg.Observation, (AGENT,))
EVENT = Topic(topics.EVENT, msg.Event)
SAY = Topic(topics.SAY, String)
TASK_VERDICT = Topic(topics.TASK_VERDICT, msg.TaskVerdict, _SCORED)

ACTION_CHUNK = Topic(topics.ACTION_CHUNK, msg.ActionChunk, ("recorder", "bridge"))
POLICY_CALL = Topic(topics.POLICY_CALL, msg.PolicyCall)
SKILL_END = Topic(topics.SKILL_END, msg.SkillEnd)

STATE = Topic(topics.STATE, msg.WorldState, ("scorer",))
LOG = Topic(topics.LOG, msg.LogEntry, ())
SKILL = Topic(topics.SKILL, msg.SkillRecord, ("scorer",))
BRIEF = Topic(topics.BRIEF, msg.Brief, _SCORED)
AUDIT = Topic(topics.AUDIT, msg.Audit)
VERDICT = Topic(topics.VERDICT, msg.Verdict)

# What the reasoner publishes.
TOLD = (ANSWER, TICK, MODEL_CALL, MEMORY_EVENT, MEMORY_READ, SAY, TASK_VERDICT)
ORACLE_TOPICS = (STATE, LOG, SKILL, BRIEF, AUDIT, VERDICT)
RECORDED = (
    *(CLOCK, TF, TF_STATIC, JOINT_STATES, MAP, ODOM, ROOM, INVENTORY),
    *(*COMPRESSED.values(), *CAMERA_INFO.values()),
    *(OBSERVATION, HEARTBEAT, PROMPT, ANSWER, TICK, MODEL_CALL, MEMORY_EVENT),
    *(MEMORY_READ, GLIMPSE, EVENT, SAY, TASK_VERDICT),
    *(ACTION_CHUNK, POLICY_CALL, SKILL_END),
    *ORACLE_TOPICS,
)

EXECUTE_RSKILL = Service("/execute_rskill", action.ExecuteRskill)
NAVIGATE_TO_POSE = Service("/navigate_to_pose", NavigateToPose)
RESET_AGENT = Service("/agent/reset", srv.ResetAgent)
SAVE_MEMORY = Service("/agent/save_memory", srv.SaveMemory)
CATCH_UP_WORLD = Service("/agent/catch_up/world", srv.CatchUp)
CATCH_UP_DIALOGUE = Service("/agent/catch_up/dialogue", srv.CatchUp)

RESET_WORLD = Service("/oracle/reset", srv.ResetWorld)
SNAPSHOT = Service("/oracle/snapshot", srv.Snapshot)
ADVANCE = Service("/oracle/advance", srv.Advance)
PLAY_RECORDING = Service("/oracle/play_recording", srv.Advance)  # As far as the next stop.
PLAY = Service("/oracle/play", srv.Play)
PLAY_SKILL = Service("/oracle/play_skill", srv.PlaySkill)
INTERRUPT = Service("/oracle/interrupt", srv.Interrupt)
NAVIGATE = Service("/oracle/navigate", NavigateToPose)  # Where another serves the public one.
RELEASE = Service("/oracle/release", srv.Interrupt)  # From waiting for ticks, until the unit ends.
RUN_UNIT = Service("/oracle/run_unit", srv.RunUnit)
CATCH_UP_LOG = Service("/oracle/catch_up", srv.CatchUp)


def begin_of(node: str) -> Service:
    return Service(f"{ORACLE}{node}/begin", srv.Begin)


def end_of(node: str) -> Service:
    return Service("/agent/end" if node == "reasoner" else f"{ORACLE}{node}/end", srv.End)
