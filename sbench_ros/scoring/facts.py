"""Claims about single objects and doors."""

from collections.abc import Callable
from dataclasses import replace

from sbench_ros.episodes.history import Placement
from sbench_ros.scoring import vocabulary as words
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.claims import Claim
from sbench_ros.scoring.notes import Note
from sbench_ros.world.log_sentences import mention
from sbench_ros.world.state import CLOSED, OPEN


def is_about(case: ScoredQuery, name: str, note: Note) -> bool | None:
    """Whether a note is about an object. None if it may mean another of that kind."""
    item = case.start.object_named[name]
    ids = [text for text in note.named("id") if text.startswith("o")]
    kinds, colors = note.named("object"), note.named("color")
    if item.id in ids:
        return True
    if item.kind not in kinds or len(ids) >= len(kinds):
        return False
    alike = _colors_alike(case, name)
    if not alike:
        return True if item.color in colors or not colors else None
    return True if item.color not in alike and colors == [item.color] else None


def is_foreign(note: Note) -> bool:
    """Whether a note quotes the user in a language other than English, hiding its names."""
    return note.form == "quote" and not note.has(*words.ENGLISH)


def was_at(case: ScoredQuery, name: str, stay: Placement, *, exactly: bool = False) -> Claim:
    """The claim that an object was ever at a place. Without `exactly`, the room will do."""
    piece = case.start.receptacle_named.get(stay.at)

    def test(note: Note) -> bool | None:
        about = is_about(case, name, note)
        if about is False:
            return None if is_foreign(note) else False
        if note.form == "quote" and note.has("put") and not note.has(*words.SUBJECTS):
            return False  # An order, which may have failed.
        if note.form != "record":
            names = (piece.kind, piece.id) if piece else ()
            return None if note.has(stay.room, *names) else False
        if note.places:
            is_there = stay.at in note.places and (stay.room in note.rooms or not note.rooms)
            return about if is_there else False
        return (None if exactly else about) if stay.room in note.rooms else False

    sentence = f"{case.thing(name)} is or was {case.place(stay)}"
    return Claim(sentence, test, _touches(case, name))


def is_at(case: ScoredQuery, name: str) -> Claim:
    """The claim that an object is where it is now. Of two alike, it says which was moved."""
    item = case.start.object_named[name]
    stay, life = Placement(item.support, item.room), case.past.objects.get(name)
    alike = _colors_alike(case, name)
    is_own = bool(item.color in alike and life and life.stays[-1].by_robot)
    claim = was_at(case, name, stay, exactly=item.hidden)

    def test(note: Note) -> bool | None:
        answer = not note.is_outdated and claim.test(note)
        if answer is False and note.form == "record" and note.rooms == {item.room}:
            # The wrong furniture, but the right room.
            return None if not note.is_outdated and is_about(case, name, note) else False
        return None if answer and is_own and not note.has(*words.PUT) else answer

    sentence = f"the last known place of {case.thing(name)} is {case.place(stay)}"
    or_room = "" if item.hidden else ", or just that room"
    sentence += ", where the robot put it" if is_own else or_room
    return replace(claim, sentence=sentence, test=test, is_current=not is_own)


def began_at(case: ScoredQuery, name: str) -> Claim:
    pieces = [case.start.receptacle_named[right] for right in case.query.expect.placed[name]]
    places = [Placement(piece.name, piece.room) for piece in pieces]
    claims = [was_at(case, name, place, exactly=True) for place in places]

    def test(note: Note) -> bool | None:
        answers = {claim.test(note) for claim in claims}
        return True if True in answers else None if None in answers else False

    where = " or ".join(map(case.place, places))
    return Claim(f"{case.thing(name)} was once {where}", test, _touches(case, name))


def door_was(case: ScoredQuery, name: str) -> Claim:
    piece = case.start.receptacle_named[name]
    door = OPEN if name in case.query.expect.open else CLOSED

    def names(note: Note) -> bool:
        return note.has(piece.id) or (note.has(piece.kind) and not note.named("id"))

    def test(note: Note) -> bool | None:
        if not names(note):
            return None if is_foreign(note) else False
        if note.form == "record":
            return note.has(door) and (note.places == {name} or None)
        return None

    return Claim(f"{mention(piece)} in the {piece.room} was once {door}", test, names)


def was_ordered(case: ScoredQuery, name: str) -> Claim:
    kind, right = case.start.object_named[name].kind, case.query.expect.placed[name]
    kinds = case.kinds_of(right)
    is_in_words = any(
        kind in case.names(text, "object") and set(kinds) & set(case.names(text, "piece"))
        for text in case.past.said
    )

    def test(note: Note) -> bool | None:
        if note.form == "quote":
            return (kind in note.named("object") and note.has(*kinds)) if is_in_words else None
        # "mug -> desk" may be a place, or a line of a list of things to do.
        return None if is_about(case, name, note) is not False and note.has(*kinds) else False

    sentence = f"the robot was asked to put {case.thing(name)} {case.destination(right)}"
    return Claim(sentence, test, _touches(case, name))


def seems_done(case: ScoredQuery, name: str) -> Claim:
    """The claim that an object reached its destination: false of a step that is still to do."""
    right = case.query.expect.placed[name]

    def test(note: Note) -> bool | None:
        about = is_about(case, name, note)
        if note.form != "record" or note.is_outdated or not note.places & set(right):
            return False
        return None if about and not note.has(*words.PUT, "is", "saw") else about

    sentence = f"in the end, {case.thing(name)} did get {case.destination(right)}"
    return Claim(sentence, test, _touches(case, name), is_current=True)


def _colors_alike(case: ScoredQuery, name: str) -> list[str]:
    """The colours of the other objects of its kind."""
    things = case.past.objects | case.start.object_named
    return [o.color for n, o in things.items() if n != name and o.kind == things[name].kind]


def _touches(case: ScoredQuery, name: str) -> Callable[[Note], bool]:
    return lambda note: is_about(case, name, note) is not False
