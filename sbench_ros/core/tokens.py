"""Estimated token counts, the same for every model, for budgets and for estimates of cost."""

from collections.abc import Iterable, Reversible

from sbench_ros.core.model import Part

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


def latest_that_fit(parts: Reversible[Part], budget: float | None) -> list[Part]:
    """The longest end of the parts that is within a budget of tokens."""
    kept, left = [], float("inf") if budget is None else budget
    for part in reversed(parts):
        if budget is not None and (left := left - count_tokens([part])) < 0:
            break
        kept.append(part)
    return kept[::-1]
