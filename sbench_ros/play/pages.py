"""The game's pages. Until the last, their templates get only what an agent may know."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from sbench_ros.agent.turn import ANSWERS, Action, Turn
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import CLOSE_UP, EXO, HELD, WRIST, Item, Observation
from sbench_ros.core.skills import SKILLS
from sbench_ros.core.templates import render as render_prompt
from sbench_ros.play.game import Game
from sbench_ros.report.html import encoded, render

_CAMERAS = {EXO: "View", CLOSE_UP: "Close-ups", WRIST: "Wrist camera"}
_VERBS = {
    "navigate": "go to {}",
    "pick": "pick up {}",
    "place": "put down at {}",
    "pick_and_place": "move {} to {}",
    "open": "open {}",
    "close": "close {}",
}

# Back would show a page from the browser's memory, even one that must not be stored.
SCRIPT = Markup(
    "onpagehide = () => document.body.replaceChildren();"
    "onpageshow = (event) => event.persisted && location.reload();"
)

_render = partial(render, package="sbench_ros.play", script=SCRIPT)


def present_page(game: Game) -> bytes:
    """The page for the point that the game has reached."""
    if not game.episode:
        return _results(game)
    if turn := game.turn:
        views = [*(turn.last.on_the_way if turn.last else ()), turn.now]
        log = list(_log(game.run.turns, game.run.actions))
        return _page(game, "request", turn=turn, views=list(map(_view, views)), log=log)
    if game.progress.query:
        return _page(game, "ready", has_played=True)
    return step_page(game, game.progress.step)


def step_page(game: Game, number: int) -> bytes:
    """A step of the context. The introduction comes before the first, and a pause after all."""
    if number == 0:
        return _page(game, "introduction")
    if number > len(game.steps):
        if game.progress.query:
            return present_page(game)
        return _page(game, "ready", has_played=False)
    step = game.steps[number - 1]
    experience = step.experience
    recent = game.steps[max(0, number - 2) : number]
    seen = [observation for each in recent for observation in each.experience.observations]
    # Words come with no new view. Unless others came just before, the last one still holds.
    views = experience.observations or seen[-1:]
    deed = _described(experience.skill, seen) if experience.skill else ""
    return _page(game, "step", number=number, step=step, deed=deed, views=list(map(_view, views)))


def transcript_page(game: Game) -> bytes:
    return _page(game, "transcript", steps=game.steps)


def message_page(title: str, text: str) -> bytes:
    return encoded(_render("message", title=title, text=text))


def chosen_action(form: Mapping[str, str], turn: Turn) -> Action | None:
    """The action that a form of the request's page stands for. None if the page offers no such."""
    name, _, target = form.get("action", "").partition(":")
    if name in ANSWERS:
        return ANSWERS[name]
    if not (known := SKILLS.get(name)):
        return None
    skill = Skill(name, target or form.get("target", ""), form.get("destination", ""))
    arguments = (skill.target, known.target), (skill.destination, known.destination)
    is_offered = all(word in turn.targets(kind) if kind else not word for word, kind in arguments)
    return skill if is_offered else None


def _page(game: Game, template: str, **values: Any) -> bytes:
    assert game.episode
    queries = len(game.episode.queries)
    _, *rules = render_prompt("core/prompts/house_rules.j2").split("\n- ")
    common: dict[str, Any] = {
        "episode": game.episode_number,
        "episodes": len(game.episodes),
        "query": queries - len(game.queries_left) + 1,
        "queries": queries,
        "length": len(game.steps),
        "may_look_back": game.may_look_back,
        "has_begun": bool(game.progress.query),
        "moment": game.moment,
        "rules": rules,
        "name_of": _name,
        "place_of": _place,
    }
    return encoded(_render(template, **common, **values))


def _results(game: Game) -> bytes:
    rows = {(row.episode, row.query): row for row in game.rows}
    played = [
        (number, query.requests, rows[episode.meta.episode, query.id])
        for number, episode in enumerate(game.episodes, 1)
        for query in episode.queries
    ]
    solved = sum(bool(row.success) for row in game.rows)
    return encoded(_render("results", played=played, solved=solved))


def _view(seen: Observation) -> dict[str, object]:
    frames = [
        (_CAMERAS[camera], f"data:image/jpeg;base64,{base64.b64encode(frame.jpeg).decode()}")
        for camera in _CAMERAS
        for frame in seen.frames
        if frame.camera == camera
    ]
    return {"room": seen.room, "passing": seen.passing, "frames": frames}


def _log(turns: Sequence[Turn], actions: Sequence[Action]) -> Iterator[str]:
    """A sentence for each thing that has happened in the query."""
    for number, turn in enumerate(turns):
        if turn.last:
            deed = _described(turn.last.skill, [turns[number - 1].now])
            refusal = turn.last.refusal
            yield f"You tried to {deed}. " + (f"It was refused: {refusal}" if refusal else "")
        else:
            if number and isinstance(skill := actions[number - 1], Skill):
                deed = _described(skill, [turns[number - 1].now])
                yield f"You were interrupted before you could {deed}."
            yield f"The user said: “{turn.request.text}”"


def _described(skill: Skill, seen: Iterable[Observation]) -> str:
    names = {item.id: _name(item) for observation in seen for item in observation.inventory}
    targets = (f"the {names.get(word, word)}" for word in (skill.target, skill.destination))
    return _VERBS.get(skill.name, skill.name).format(*targets)


def _name(item: Item) -> str:
    return f"{item.color} {item.kind} ({item.id})"


def _place(item: Item) -> str:
    """What a detector says of an item."""
    if item.relation == HELD:
        return "in the gripper"
    under = f"{item.relation} the {item.support_kind} {item.support}" if item.support_kind else ""
    return item.door or under.strip()
