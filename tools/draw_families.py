"""Draws the pictures of the task families and of the README, from the frames of a run."""

import io
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rosbags.highlevel import AnyReader

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
TILE, CAPTION, COLUMNS = (400, 230), 44, 3


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        suites = [ROOT / "examples/families", ROOT / "examples/teapot"]
        sbench = Path(sys.executable).with_name("sbench")
        subprocess.run([sbench, "run", *suites, "--arms", "notes", "--out", name], check=True)
        episodes = Path(name) / "episodes"
        for file in suites[0].glob("*.yaml"):
            sheet(story(episodes / file.stem, 4)).save(IMAGES / f"{file.stem}.jpg", quality=85)
        draw_twins(episodes)


def draw_twins(episodes: Path) -> None:
    """One row for each twin."""
    shown = [moment for side in "ab" for moment in story(episodes / f"teapot-{side}", 1)]
    sheet(shown).save(IMAGES / "twins.jpg", quality=85)


def story(episode: Path, steps: int) -> list[tuple[Image.Image, str]]:
    """The last steps of the context, and the first and the last moment of the query."""
    (query,) = episode.glob("notes/0/queries/*")
    context, answer = moments(episode / "notes/0/context"), moments(query)
    shown = [moment for moment in context if not moment[1].startswith("I went")][-steps:]
    return [*shown, answer[0], answer[-1]]


def moments(unit: Path) -> list[tuple[Image.Image, str]]:
    """Each exo frame, with what the log or the user says of it."""
    with AnyReader([unit / "bag"]) as reader:

        def read(topic: str) -> list:
            chosen = [connection for connection in reader.connections if connection.topic == topic]
            return [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages(chosen)]

        asked = {p.observation: f'Request: "{p.text}"' for p in read("/prompt") if p.is_request}
        return [
            (
                Image.open(io.BytesIO(seen.frames[0].data.tobytes())),
                asked.get(seen.index)
                or re.sub(r" \(\w+\)", "", " ".join(entry.events))
                or f"{'Passing through' if seen.passing else 'Looking round'} the {seen.room}.",
            )
            for seen, entry in zip(read("/observation"), read("/oracle/log"), strict=True)
        ]


def sheet(shown: list[tuple[Image.Image, str]]) -> Image.Image:
    rows = -(-len(shown) // COLUMNS)
    image = Image.new("RGB", (COLUMNS * (TILE[0] + 4), rows * (TILE[1] + CAPTION)), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for index, (frame, caption) in enumerate(shown):
        x, y = index % COLUMNS * (TILE[0] + 4), index // COLUMNS * (TILE[1] + CAPTION)
        image.paste(frame.resize(TILE, Image.Resampling.LANCZOS), (x, y))
        pen.text(
            (x + 4, y + TILE[1] + 3), textwrap.fill(f"{index + 1}. {caption}", 60), "black", font
        )
    return image


if __name__ == "__main__":
    main()
