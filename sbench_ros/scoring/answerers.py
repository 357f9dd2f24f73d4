"""Which models, providers and builds answered a run's requests, as the replies named them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sbench_ros.scoring.row import Row

_MOST_NAMED = 5


def _answerers(rows: Iterable[Row]) -> dict[str, Counter[str]]:
    """For each role, how many rows rest on the replies of each model, provider and build."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        usages = (*row.context_usage.items(), *row.usage.items())
        for role, name in dict.fromkeys((r, n) for r, used in usages for n in used.answered_by):
            found[role][name] += 1
    return dict(sorted(found.items()))


def answerer_names(rows: Iterable[Row]) -> list[str]:
    """The names of the first few answerers, in any role."""
    names = list(dict.fromkeys(name for counts in _answerers(rows).values() for name in counts))
    return [*names[:_MOST_NAMED], "and others"] if len(names) > _MOST_NAMED else names


def changes_of_answerer(rows: Iterable[Row]) -> list[str]:
    """A warning for each role that had more than one answerer."""
    warnings = []
    for role, counts in _answerers(rows).items():
        if len(counts) > 1:
            named = [f"{name} in {count} rows" for name, count in counts.most_common(_MOST_NAMED)]
            named += ["and others"] if len(counts) > _MOST_NAMED else []
            warnings.append(
                f"Who answered the {role} changed during the run: {'; '.join(named)}. "
                "These rows may not be alike; each row's usage says who answered it."
            )
    return warnings
