"""Checks whether a memory states a claim: by code where possible, or else by a judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sbench_ros.scoring.notes import Note

_MOST_QUOTES = 5


@dataclass(frozen=True)
class Claim:
    """A statement to look for in memory. `test` says if a note states it, or None if it may."""

    sentence: str
    test: Callable[[Note], bool | None]
    names: Callable[[Note], bool]  # Whether a note touches on the subject.
    is_rule: bool = False
    is_current: bool = False  # A later note that says otherwise casts doubt on it.

    def may_mislead(self, note: Note) -> bool:
        return self.names(note) and (note.form == "unread" or self.test(note) is not False)


@dataclass(frozen=True)
class JudgeQuestion:
    """A question for a judge, who is told nothing of the agent or of how the query went."""

    claim: str
    is_rule: bool
    lines: tuple[str, ...]


@dataclass(frozen=True)
class ClaimResult:
    """Whether memory states a claim; None if that is not known."""

    holds: bool | None
    quotes: tuple[str, ...] = ()
    by_model: bool = False


Ask = Callable[[JudgeQuestion], ClaimResult]


def check(claim: Claim, notes: Sequence[Note], ask: Ask | None) -> ClaimResult:
    finding = _by_code(claim, notes)
    if finding.holds is not None or ask is None:
        return finding
    judged = ask(JudgeQuestion(claim.sentence, claim.is_rule, tuple(_lines(notes))))
    if judged.holds is None:
        return finding
    return ClaimResult(judged.holds, judged.quotes[-_MOST_QUOTES:] or finding.quotes, by_model=True)


def _by_code(claim: Claim, notes: Sequence[Note]) -> ClaimResult:
    answers = [(note, None if note.form == "unread" else claim.test(note)) for note in notes]
    stating = [note for note, answer in answers if answer]
    doubtful = [note for note, answer in answers if answer is None]
    touching = [note for note in notes if claim.names(note)]
    # What cannot be read may take back what can.
    is_sure = not any(note.form == "unread" for note in touching)
    if stating and is_sure and not (claim.is_current and _is_superseded(claim, answers)):
        return ClaimResult(True, _quotes(stating))
    if stating or doubtful:
        return ClaimResult(None, _quotes(touching or doubtful))
    return ClaimResult(False, _quotes(touching))


def _is_superseded(claim: Claim, answers: Sequence[tuple[Note, bool | None]]) -> bool:
    forms = ("rule", "quote") if claim.is_rule else ("record",)
    standing = [
        answer
        for note, answer in answers
        if answer or (answer is False and note.form in forms and claim.names(note))
        if not note.is_outdated
    ]
    return bool(standing) and not standing[-1]


def _lines(notes: Sequence[Note]) -> list[str]:
    return list(dict.fromkeys(note.line for note in notes))


def _quotes(notes: Sequence[Note]) -> tuple[str, ...]:
    return tuple(_lines(notes)[-_MOST_QUOTES:])
