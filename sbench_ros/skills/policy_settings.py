"""The policy server of the `vla` executor. config/default.yaml explains each setting."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from sbench_ros.core.file_models import FileModel, one_of
from sbench_ros.skills.policy_sentences import Sentences

# These say how to reach the server, and cannot change a result.
TRANSPORT = {"url", "api_key_env", "timeout_s", "retries"}
# The trial call fills in those of these that are empty.
LEARNED = {"name", "server_name", "joints", "execute_horizon"}
UNNAMED = "unnamed at "  # With its address, the name of a policy that nobody has named.
ACTION_SPACES = ("absolute", "relative", "velocity")
LONGEST_PAUSE_S = 8.0
READY = (0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.0)  # As in MolmoSpaces' own episodes.
_WIDEST_RAD = 4.6
_LONGEST_NAME = 300


def _url(value: str) -> str:
    url = value.strip()
    if "@" in url.split("://")[-1].partition("/")[0]:
        raise ValueError("a URL is stored with the run, so it cannot hold a name or a password")
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isprintable() or set(url) & set(" #"):
        raise ValueError(f"expected ws://HOST:PORT or wss://HOST:PORT, not {url!r}")
    return url


def _variable(value: str) -> str:
    """Check a variable's name. The error does not repeat it, as it may be the key itself."""
    if not (value.isascii() and value.isidentifier()):
        raise ValueError("expected the name of an environment variable, and not the key itself")
    return value


def _name(value: str) -> str:
    name = " ".join(value.split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise ValueError(f"expected 1 to {_LONGEST_NAME} characters that print")
    return name


def _pose(joints: tuple[float, ...]) -> tuple[float, ...]:
    if len(joints) not in (0, len(READY)) or not all(abs(joint) <= _WIDEST_RAD for joint in joints):
        raise ValueError("expected seven angles in radians, or [] to begin in the carrying pose")
    return joints


class PolicySettings(FileModel):
    name: Annotated[str, AfterValidator(_name)] | None = None
    server_name: str | None = None  # Empty if the server gives none, and None if it is not known.
    protocol: Annotated[str, one_of("protocol", ("openpi", "molmospaces"))] = "openpi"
    url: Annotated[str, AfterValidator(_url)] = "ws://127.0.0.1:8000"
    api_key_env: Annotated[str, AfterValidator(_variable)] = "POLICY_API_KEY"
    timeout_s: float = Field(default=60, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=20)
    steps_per_turn: int = Field(default=128, ge=1, le=100_000)
    steps_per_object: int = Field(default=900, ge=1, le=1_000_000)
    start_joints: Annotated[tuple[float, ...], AfterValidator(_pose)] = READY
    joints: Annotated[str, one_of("action space", ACTION_SPACES)] | None = None
    execute_horizon: int | None = Field(default=None, ge=1, le=1000)
    full_speed: float = Field(default=3.0, gt=0, le=100)
    gripper: Annotated[str, one_of("kind of gripper", ("binary", "continuous"))] = "binary"
    gripper_threshold: float = Field(default=0.5, gt=0, lt=1)
    send_tail: bool = False
    sentences: Sentences = Sentences()

    @property
    def address(self) -> str:
        """HOST:PORT, without the path or the query, which may hold a secret."""
        return urlsplit(self.url).netloc

    @property
    def title(self) -> str:
        """The policy's name and action space, as far as they are known."""
        name = self.name or UNNAMED + self.address
        return f"{name} ({self.joints} joints)" if self.joints else name

    @property
    def longest_call_s(self) -> float:
        """The most that a call takes, with retries, a stale connection and emptying a buffer."""
        calls = self.retries + 1 + (self.execute_horizon or 1)
        return calls * (self.timeout_s + LONGEST_PAUSE_S + 2)

    def completed_from(self, stored: "PolicySettings") -> Self:
        """A copy whose empty fields take what a stored run learned, but not a user's name."""
        name = stored.name or UNNAMED
        is_learned = name == stored.server_name or name.startswith(UNNAMED)
        keys = LEARNED if is_learned else LEARNED - {"name"}
        empty = {key for key in keys if getattr(self, key) is None}
        return self.model_copy(update=stored.model_dump(include=empty))
