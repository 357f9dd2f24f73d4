"""The environment's observations, and their space."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image

from sbench_ros.agent.turn import Turn
from sbench_ros.core.perception import EXO, Item, Observation
from sbench_ros.episodes.schema import MOST_BUDGET
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.narration import Narrator
from sbench_ros.storage.frames import JPEG_START
from sbench_ros.world.backends.base import HEIGHT, WIDTH

Data = dict[str, Any]

_ITEM_TEXTS = ("id", "kind", "color", "relation", "support", "support_kind", "door")
_FARTHEST_M = 1000.0


class AnyText(spaces.Text):
    """Text of any length and characters. Samples are short and alphanumeric."""

    def __init__(self) -> None:
        super().__init__(16, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False


class Jpeg(spaces.Space[bytes]):
    """An image that is still compressed, as a long context has thousands."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, bytes) and x.startswith(JPEG_START)

    def sample(self, mask: Any = None, probability: Any = None) -> bytes:
        file = io.BytesIO()
        color = tuple(map(int, self.np_random.integers(256, size=3)))
        Image.new("RGB", (WIDTH, HEIGHT), color).save(file, "JPEG")
        return file.getvalue()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Jpeg)

    def __hash__(self) -> int:
        return hash(Jpeg)

    @property
    def is_np_flattenable(self) -> bool:
        return False


def decode(jpeg: bytes) -> NDArray[np.uint8]:
    """A frame's pixels, as height, width and RGB."""
    return np.array(Image.open(io.BytesIO(jpeg)))


def observation_space() -> spaces.Dict:
    step = _dict(_texts("text", "said", "speaker", "time"), skill=_words(), views=_views())
    return _dict(
        _texts("house_rules", "request", "pointed_at", "asked_in", "time", "refusal", "text"),
        _view_spaces(),
        rooms=_words(),
        context=spaces.Sequence(step),
        is_new_request=spaces.Discrete(2),
        skills_left=spaces.Discrete(MOST_BUDGET + 1),
        image=spaces.Box(0, 255, (HEIGHT, WIDTH, 3), np.uint8),
        on_the_way=_views(),
    )


def observation(turn: Turn, context: Sequence[Experience] = ()) -> Data:
    narrator, status, last = Narrator(), turn.status, turn.last
    return _view(turn.now) | {
        "house_rules": turn.house_rules,
        "rooms": turn.house.rooms,
        "context": tuple(_step(experience, narrator) for experience in context),
        "request": turn.request.text,
        "pointed_at": turn.request.indicated.id if turn.request.indicated else "",
        "asked_in": status.asked_in,
        "time": status.time,
        "is_new_request": int(last is None),
        "skills_left": status.skills_left,
        "refusal": last.refusal if last else "",
        "on_the_way": tuple(map(_view, last.on_the_way if last else ())),
        "image": image_of(turn),
        "text": turn.text,
    }


def image_of(turn: Turn) -> NDArray[np.uint8]:
    return decode(next(frame.jpeg for frame in turn.now.frames if frame.camera == EXO))


def _step(experience: Experience, narrator: Narrator) -> Data:
    heard, skill = experience.heard, experience.skill
    return {
        "text": " ".join(narrator.sentences(experience)),
        "said": heard[0].text if heard else "",
        "speaker": heard[0].speaker if heard else "",
        "time": experience.time,
        "skill": tuple(filter(None, vars(skill).values())) if skill else (),
        "views": tuple(map(_view, experience.observations)),
    }


def _view(seen: Observation) -> Data:
    return {
        "room": seen.room,
        "passing": int(seen.passing),
        "holding": int(seen.holding),
        "pose": np.array([seen.pose.x, seen.pose.y, seen.pose.yaw], np.float32),
        "objects": tuple(_item(item) for item in seen.inventory if not item.is_receptacle),
        "receptacles": tuple(_item(item) for item in seen.inventory if item.is_receptacle),
        "frames": tuple({"camera": frame.camera, "jpeg": frame.jpeg} for frame in seen.frames),
    }


def _item(item: Item) -> Data:
    texts = {name: getattr(item, name) for name in _ITEM_TEXTS}
    return texts | {"position": np.array(item.position, np.float32)}


def _view_spaces() -> Data:
    def items() -> spaces.Sequence:
        return spaces.Sequence(_dict(_texts(*_ITEM_TEXTS), position=_three_numbers()))

    return {
        "room": AnyText(),
        "passing": spaces.Discrete(2),
        "holding": spaces.Discrete(2),
        "pose": _three_numbers(),
        "objects": items(),
        "receptacles": items(),
        "frames": spaces.Sequence(_dict(camera=AnyText(), jpeg=Jpeg())),
    }


def _views() -> spaces.Sequence:
    return spaces.Sequence(_dict(_view_spaces()))


def _three_numbers() -> spaces.Box:
    return spaces.Box(-_FARTHEST_M, _FARTHEST_M, (3,), np.float32)


def _words() -> spaces.Sequence:
    return spaces.Sequence(AnyText())


def _texts(*names: str) -> Data:
    return {name: AnyText() for name in names}


def _dict(*parts: Data, **more: spaces.Space[Any]) -> spaces.Dict:
    return spaces.Dict({name: space for part in (*parts, more) for name, space in part.items()})
