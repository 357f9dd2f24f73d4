"""Draws docs/images/life.jpg: a house of `life-week`, and the steps that answer one query."""

import os
import textwrap
from pathlib import Path

os.environ.setdefault("MUJOCO_GL", "osmesa")

from draw_house import overview
from PIL import Image, ImageDraw, ImageFont

from sbench_ros.core import catalogue
from sbench_ros.core.name_matching import mentioned
from sbench_ros.core.perception import EXO
from sbench_ros.episodes.life.suites import load_lives
from sbench_ros.episodes.resolved import DONE, ContextStep, ResolvedEpisode, ResolvedQuery
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation

OUT = Path(__file__).parents[1] / "docs" / "images" / "life.jpg"
TILE, GAP, CAPTION = (560, 322), 16, 96
COLORS = {"Evidence": "#0072b2", "Rival": "#b35900", "Request": "#111111"}

Tile = tuple[str, str, str, Image.Image]  # Its role, time, words and frame.


def main() -> None:
    lives = load_lives("life-week", "builtin", 8)
    life, query = next(
        (life, query)
        for life in lives
        for query in life.queries
        if query.ability == "two facts" and not query.anchor and DONE in _evidence(query)[0]
        if query.past and "fridge" not in query.past.objects[query.expect.held or ""].stays[-1].at
    )
    simulation = Simulation(life.scene_spec, WorldSettings())
    tiles = story(life, query, simulation)
    width = len(tiles) * (TILE[0] + GAP) + GAP
    house = overview(simulation, width)
    house = house.resize((width, house.height * width // house.width), Image.Resampling.LANCZOS)
    sheet = Image.new("RGB", (width, house.height + TILE[1] + CAPTION), "white")
    sheet.paste(house, (0, 0))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(22)
    for index, (role, time, words, frame) in enumerate(tiles):
        x, y = GAP + index * (TILE[0] + GAP), house.height + TILE[1]
        sheet.paste(frame.resize(TILE, Image.Resampling.LANCZOS), (x, house.height))
        pen.rectangle((x, y, x + TILE[0] - 1, y + 3), COLORS[role])
        pen.text((x, y + 9), f"{role}: {time}", COLORS[role], font)
        pen.text((x, y + 37), textwrap.fill(words, 52), "#333333", font)
    sheet.save(OUT, quality=88)
    print(life.meta.episode, query.id, *(tile[:3] for tile in tiles), sep="\n")


def story(life: ResolvedEpisode, query: ResolvedQuery, simulation: Simulation) -> list[Tile]:
    """The first and last evidence, the last rival that names a colour, and the request."""
    _, stamps, rivals = _evidence(query)
    said = dict(enumerate((step.text for step in life.context.steps if step.is_prompted), 2))
    rival = max(stamp for stamp in rivals if mentioned(catalogue.COLORS, said[stamp]))
    roles = {stamps[0]: "Evidence", stamps[-1]: "Evidence", rival: "Rival"}
    world, tiles, stamp = SymbolicWorld(life.scene_spec.layout), [], 1
    world.apply(life.context.start)
    simulation.apply(*life.context.start)
    for step in life.context.steps:
        words, stamp = _words(step, world), stamp + step.is_prompted
        edits = [step.edit] if step.edit else []
        world.apply(edits)
        if step.skill.name:
            edits = [edit for each in world.run(step.skill, step.mishap)[1] for edit in each.edits]
        simulation.apply(*edits)
        if step.is_prompted and stamp in roles:
            tiles.append((roles[stamp], step.time, words, _frame(simulation)))
    simulation.apply(*query.start)
    return [*tiles, ("Request", query.time, f'"{query.requests[0].text}"', _frame(simulation))]


def _evidence(query: ResolvedQuery) -> tuple[tuple[str, ...], tuple[int, ...], tuple[int, ...]]:
    assert query.evidence
    return query.evidence.channels, query.evidence.stamps, query.evidence.rival_stamps


def _words(step: ContextStep, world: SymbolicWorld) -> str:
    if step.text:
        return f'The {step.speaker or "user"}: "{step.text}"'
    held = world.state().held
    pieces = [piece for piece in world.receptacles.values() if piece.id == step.skill.target]
    return f"The robot puts the {held.name} in the {pieces[0].kind}." if held and pieces else ""


def _frame(simulation: Simulation) -> Image.Image:
    return Image.fromarray(simulation.backend.pixels(EXO))


if __name__ == "__main__":
    main()
