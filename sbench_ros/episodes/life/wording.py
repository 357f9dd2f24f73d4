"""The sentences of a life, from the patterns and names in wording.yaml."""

import random
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from sbench_ros.episodes.generation.sentences import listed
from sbench_ros.episodes.life.twinned import Twinned
from sbench_ros.world.layout import Receptacle

TEST, TRAIN = SPLITS = ("test", "train")

_KEPT_FOR_TESTS = 5  # Every fifth pattern.
_OTHER_NAME = 0.3  # How often a kind with several names goes by another.


@cache
def phrasebook() -> dict[str, Any]:
    book: dict[str, Any] = yaml.safe_load((files(__package__) / "wording.yaml").read_bytes())
    return book


def patterns(kind: str, split: str, section: str = "patterns") -> list[str]:
    """Those to draw from. In a test suite, half of the draws are patterns that are kept for it."""
    every = phrasebook()[section][kind]
    kept = every[_KEPT_FOR_TESTS - 1 :: _KEPT_FOR_TESTS]
    common = [pattern for pattern in every if pattern not in kept]
    return common if split == TRAIN else common + kept * (_KEPT_FOR_TESTS - 1)


class Wording:
    """Draws words. What it draws never depends on which twin they are for."""

    def __init__(self, rng: random.Random, split: str) -> None:
        self._rng, self._split = rng, split

    def sentence(self, kind: str, **values: Any) -> Twinned:
        """One pattern of that kind, filled in. Values may be `Twinned`."""
        pattern = self._rng.choice(patterns(kind, self._split))
        return Twinned.of(lambda given: _capitalised(pattern.format(**given)), values)

    def noun(self, name: Twinned | str) -> Twinned:
        """One of a kind's names. A colour before the kind is kept."""
        return Twinned.of(_called, name, self._rng.random())

    def things(self, *names: Twinned | str) -> Twinned:
        """`the red mug and the torch`."""
        return Twinned.of(_with_articles, [self.noun(name) for name in names])

    def place(self, piece: Receptacle) -> str:
        """`on the couch in the study`. The robot has no map of furniture, so it names the room."""
        kind = _called(piece.kind, self._rng.random())
        return f"{piece.relation} the {kind} in the {piece.room}"

    def phrase(self, kind: str) -> str:
        return self._rng.choice(patterns(kind, self._split, "phrases"))


def _called(name: str, draw: float) -> str:
    names: dict[str, list[str]] = phrasebook()["names"]
    color, _, kind = name.partition(" ")
    if name not in names:
        is_colored = kind in names and color in phrasebook()["colors"]
        return f"{color} {_called(kind, draw)}" if is_colored else name
    others = names[name]
    return others[int(draw / _OTHER_NAME * len(others))] if draw < _OTHER_NAME else name


def _with_articles(nouns: Sequence[str]) -> str:
    return listed([f"the {noun}" for noun in nouns])


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
