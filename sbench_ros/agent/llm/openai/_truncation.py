"""Finds, from a server's token counts, a prompt that it cut short without saying so.

No tokenizer is at hand, so a count can only look doubtful. The same request with padding then
settles it: a server that reads the whole prompt counts the padding too.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from sbench_ros.core.model import ModelRequest, Picture

# Tokenizers split text at least about this finely.
_PIECE = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+")
_LEAST_TOKENS_A_PICTURE = 64
_SMALLEST_WINDOW = 128  # A count below this is a placeholder.
_LEAST_GROWTH = 30  # In pieces. Less can be lost in how the words happen to split.
_NEAR = 5
_PADDING_WORDS = 200


class TruncationCheck:
    """Detects truncated prompts, learning from one server's token counts."""

    def __init__(self, *, images: int) -> None:
        self._images = images
        self._least_rate = 0.95  # Tokens a piece, below which a count is doubtful.
        self._whole_up_to = 0
        self._lowest: dict[tuple[object, ...], int] = {}
        self._highest: dict[tuple[object, ...], tuple[int, int]] = {}  # Tokens, and pieces.

    def is_cut(
        self, request: ModelRequest, tokens: int, count: Callable[[ModelRequest], int]
    ) -> bool:
        """Whether a request counted as `tokens` was cut. `count` counts another, or gives 0."""
        if tokens < _SMALLEST_WINDOW:
            return False
        pictures = min(self._images, sum(isinstance(part, Picture) for part in request.parts))
        kind = (request.system, pictures, *(tool.name for tool in request.tools))
        tools = " ".join(f"{tool.name} {tool.description}" for tool in request.tools)
        pieces = len(_PIECE.findall(f"{request.system} {request.text} {tools}"))
        pieces += pictures * _LEAST_TOKENS_A_PICTURE
        is_round = is_usual_window(tokens, 1024) or is_usual_window(tokens, 1000)
        is_at_limit = is_round or self._has_stalled(kind, tokens, pieces)
        if tokens < self._least_rate * pieces or (is_at_limit and tokens > self._whole_up_to):
            room = _room_after(request, tokens, count)
            if room <= _NEAR:
                return True
            self._least_rate = min(self._least_rate, 0.9 * tokens / pieces)
            self._whole_up_to = max(self._whole_up_to, tokens + room // 2)
        self._lowest[kind] = min(tokens, self._lowest.get(kind, tokens))
        highest, _ = self._highest.get(kind, (0, 0))
        if tokens > highest:
            self._highest[kind] = tokens, pieces
        return False

    def _has_stalled(self, kind: tuple[object, ...], tokens: int, pieces: int) -> bool:
        """Whether the count, which used to follow the prompt's length, has stopped doing so."""
        if kind not in self._highest:
            return False
        highest, its_pieces = self._highest[kind]
        has_varied = len({tokens, highest, self._lowest[kind]}) > 1
        growth = pieces - its_pieces
        return has_varied and growth >= _LEAST_GROWTH and tokens - highest < 0.7 * growth


def _room_after(request: ModelRequest, tokens: int, count: Callable[[ModelRequest], int]) -> int:
    """How many tokens of padding the server reads beside the whole prompt. 0 if it cuts that."""

    def padded(words: int) -> int:
        return count(replace(request, parts=("pad " * words, *request.parts)))

    once = padded(_PADDING_WORDS)
    if not once or once >= tokens + 0.8 * _PADDING_WORDS:
        return _PADDING_WORDS
    # The padding alone may have reached the window. Then more of it adds nothing.
    has_grown = once > tokens + _NEAR
    return once - tokens if has_grown and abs(padded(2 * _PADDING_WORDS) - once) <= _NEAR else 0


def is_usual_window(tokens: int, step: int) -> bool:
    """Whether a count is within a few tokens of a multiple of `step`, as context windows are."""
    return tokens > step - _NEAR and min(tokens % step, -tokens % step) <= _NEAR
