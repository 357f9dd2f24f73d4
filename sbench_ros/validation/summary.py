"""The table and the lines that `sbench validate` prints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sbench_ros.core.escaping import visible_line
from sbench_ros.validation._case import Defect, SuiteQuery
from sbench_ros.validation._control_scores import by_variant, pairs_won
from sbench_ros.validation.solver.controls import IDEAL
from sbench_ros.validation.validator import Findings

_MOST_NAMED = 4


def score_lines(queries: Sequence[SuiteQuery], found: Findings) -> Iterator[str]:
    """For each variant, the queries that the solver won and the twin pairs that controls won."""
    variants = by_variant(queries)
    width = max(map(len, variants))
    yield f"{'Variant':{width}}  {'Solver':>9}  Twin pairs that controls won"
    for variant, members in variants.items():
        solved = sum(found.outcomes[IDEAL.name].get(query.key, False) for query in members)
        won = {n: pairs_won(members, o) for n, o in found.outcomes.items() if n != IDEAL.name}
        tried = sorted((name for name in won if won[name].n), key=lambda name: -won[name].k)
        winners = [f"{name} {won[name].k}/{won[name].n}" for name in tried if won[name].k]
        if losers := len(tried) - len(winners):
            winners.append(
                f"{'the other' if winners else 'all'} {losers}: 0/{max(won[n].n for n in tried)}"
            )
        yield visible_line(
            f"{variant:{width}}  {f'{solved}/{len(members)}':>9}  {'; '.join(winners) or '-'}"
        )
    controls = [
        name for name, outcomes in found.outcomes.items() if outcomes and name != IDEAL.name
    ]
    yield from ("", f"Controls, each tried where it lacks the ability: {', '.join(controls)}.")


def finding_lines(findings: Sequence[Defect], queries: int) -> Iterator[str]:
    """Warnings by check, then every defect, then the conclusion."""
    warned: dict[str, list[Defect]] = defaultdict(list)
    for finding in (finding for finding in findings if finding.is_warning):
        warned[finding.check].append(finding)
    if warned:
        yield "Warnings, on Routine queries that start as_left, or on too few pairs to tell:"
    for check, group in warned.items():
        names = list(dict.fromkeys(finding.subject for finding in group))
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        first = visible_line(group[0].cause)
        yield f"  {check}: {', '.join(names[:_MOST_NAMED])}{more}. In the first, {first}."
    defects = [finding for finding in findings if not finding.is_warning]
    yield from [""] * bool(warned)
    yield from (visible_line(f"{d.subject}: {d.check}: {d.cause}") for d in defects)
    yield from [""] * bool(defects)
    unsound = {defect.subject for defect in defects if "/" in defect.subject}
    if defects:
        yield f"Unsound. Defects: {len(defects)}. Queries with one: {len(unsound)} of {queries}."
    else:
        yield f"Sound. Queries checked: {queries}."
