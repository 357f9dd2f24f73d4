"""Estimated token counts, the same for every model, for budgets and for estimates of cost."""

import re
from collections.abc import Iterable, Sequence

from sbench_ros.core.model import Part, Stamped

BYTES_A_TOKEN = 3.5
TOKENS_A_PICTURE = 425  # What OpenAI's tiling makes of one 640x368 frame.


def text_tokens(text: str) -> float:
    """From bytes, since non-Latin text takes more tokens a character."""
    return len(text.encode(errors="replace")) / BYTES_A_TOKEN


def count_tokens(parts: Iterable[Part]) -> float:
    """The tokens of strings and pictures, as a memory's budget counts them."""
    return sum(
        text_tokens(f"{p}\n")
        if isinstance(p, str)
        else count_tokens([p.caption]) + TOKENS_A_PICTURE
        for p in parts
    )


def latest_that_fit(parts: Sequence[Part], budget: float | None) -> list[Part]:
    """The longest end of the parts that is within a budget. A long text is cut, not dropped."""
    if budget is None:
        return list(parts)
    kept = []
    for part in reversed(parts):
        if (tokens := count_tokens([part])) > budget:
            kept += _end_of(part, budget) if isinstance(part, str) else []
            break
        kept.append(part)
        budget -= tokens
    return kept[::-1]


def _end_of(text: str, budget: float) -> list[Part]:
    """The last whole lines or sentences that fit. They lose their stamps, which may not hold."""
    room = int(budget * BYTES_A_TOKEN) - 1
    end = text.encode(errors="replace")[-room:].decode(errors="ignore") if room > 0 else ""
    _, *rest = re.split(r"\n" if "\n" in end else r"(?<=[.!?]) ", end, maxsplit=1)
    is_one_line = isinstance(text, Stamped) and "\n" not in text
    return [] if is_one_line else list(filter(None, rest))
