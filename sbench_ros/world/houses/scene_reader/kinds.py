"""Finds what a scene's body is, from its metadata, its name or its asset's annotation."""

import gzip
import json
import os
import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.world.houses.scene_reader.categories import (
    MOST_WORDS,
    OBJAVERSE_PREFIX,
    Categories,
    Category,
)
from sbench_ros.world.layout import UNKNOWN_KIND

ANNOTATIONS = Path("objects", "objathor_metadata", "objects_metadata.json.gz")

_ASSET = re.compile(r"_([0-9a-f]{32})_\d+_\d+_\d+$")
# An annotation in plain words, as `mp3 player` or `rubik's cube`, and not as `Obja_3f2a`.
_PLAIN_WORDS = re.compile(r"(?!obja)(?=.*[a-z])[a-z\d]+([ '-][a-z\d]+)+")
# iTHOR leaves parts of a building with the names that a modeller or a program gave them.
_SHAPE = re.compile(
    r"p?(cube|cylinder|plane|sphere)|poly ?surface|mesh|structure|fp|standard.*(height|width|size)"
)
# MolmoSpaces names a body after a WordNet lemma, which alone may mean something else.
_LEMMAS = {
    "ashcan": "GarbageCan",
    "automaticwasher": "WashingMachine",
    "barsoap": "SoapBar",
    "binliner": "GarbageBag",
    "blind": "Blinds",
    "boiler": "Kettle",
    "boot": "Boots",
    "burner": "StoveBurner",
    "clotheshamper": "LaundryHamper",
    "compactdisk": "CD",
    "cookingpan": "Pan",
    "crapper": "Toilet",
    "decoration": "RoomDecor",
    "desktopcomputer": "Desktop",
    "electricswitch": "LightSwitch",
    "flooring": "Floor",
    "handcart": "Cart",
    "hanger": "ToiletPaperHanger",
    "keyring": "KeyChain",
    "knickknack": "TableTopDecor",
    "knob": "StoveKnob",
    "microwaveoven": "Microwave",
    "pad": "DogBed",
    "papertowel": "PaperTowelRoll",
    "placard": "Poster",
    "plumber'shelper": "Plunger",
    "pouffe": "Ottoman",
    "sponge": "DishSponge",
    "tissuepaper": "TissueBox",
    "toilettissue": "ToiletPaper",
    "towelrack": "TowelHolder",
}


@dataclass(frozen=True)
class Identity:
    """A body's kind. It `is_annotated` if an Objaverse annotation gave it, directly or not."""

    kind: str
    category: Category
    is_annotated: bool = False


class Kinds:
    """Identifies the bodies of one scene. It reads only what is on disk."""

    def __init__(self, scene: Path, categories: Categories) -> None:
        self._categories = categories
        # A scene is scenes/DATASET/NAME.xml in MolmoSpaces' folder of assets. It may be a link.
        self._annotations = Path(os.path.normpath(scene.absolute() / "../../.." / ANNOTATIONS))

    def identify(self, body: str, category: str, asset: str, *, is_loose: bool) -> Identity:
        """The first that says anything: a user's entry for the asset, `category`, the name.

        A name says least of an Objaverse asset, so there the annotation comes before it.
        `category` and `asset` are from the metadata, and may be empty.
        """
        digits = found[1] if (found := _ASSET.search(body)) else ""
        lemma = body.split("_", maxsplit=1)[0]
        if digits and self._categories.lists(digits):
            return Identity(*self._categories.look_up(digits), is_annotated=True)
        named = self._named(category, is_loose=is_loose)
        if named.kind != UNKNOWN_KIND or self._categories.lists(category):
            return named
        if OBJAVERSE_PREFIX.match(lemma) and self._annotations.is_file():
            annotated = self._annotated(asset or digits)
            if annotated.kind != UNKNOWN_KIND:
                return annotated
        is_lemma = digits and not self._categories.lists(lemma)
        return self._named(_LEMMAS.get(lemma, lemma) if is_lemma else lemma, is_loose=is_loose)

    def _annotated(self, asset: str) -> Identity:
        words = read_annotations(self._annotations).get(asset, "").split()
        text = " ".join(words[-MOST_WORDS:])  # The noun comes last.
        kind, category = self._categories.look_up(text)
        if _PLAIN_WORDS.fullmatch(text.lower()) and not self._categories.lists(text):
            kind = text.lower()
        return Identity(kind, category, is_annotated=True)

    def _named(self, name: str, *, is_loose: bool) -> Identity:
        kind, category = self._categories.look_up(name)
        if not is_loose and _SHAPE.fullmatch(kind) and not self._categories.lists(name):
            kind = UNKNOWN_KIND
        is_annotated = kind != UNKNOWN_KIND and bool(OBJAVERSE_PREFIX.match(name))
        return Identity(kind, category, is_annotated)


@cache
def read_annotations(path: Path) -> dict[str, str]:
    """Each asset's category, from MolmoSpaces' annotations. Raises `InputError`."""
    try:
        with gzip.open(path) as file:
            entries = json.load(file).items()
        categories = {asset: entry.get("category") for asset, entry in entries}
    except (OSError, EOFError, zlib.error, ValueError, AttributeError) as error:
        raise InputError(f"{path}: these are not MolmoSpaces' annotations: {error}") from None
    return {asset: words for asset, words in categories.items() if isinstance(words, str)}
