"""The tables of what each arm cost, and of where its rows came from."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.episodes.unit import Cost, Price
from sbench_ros.report.comparison import Comparison, Series
from sbench_ros.report.tables import Cell, Line, Table, amount, count, rate, words
from sbench_ros.scoring.cost import Costs, added, dollars, priced, total_usd

_USD = ("USD", "USD uncached")


@dataclass(frozen=True)
class QueryCost:
    """The mean cost of one scored query, with its share of the context."""

    calls: float
    tokens: float
    seconds: float
    usd: float | None  # What was paid.
    uncached_usd: float | None  # What it would have cost without our cache.

    @property
    def cells(self) -> list[Cell]:
        return [
            amount(self.calls, f"{self.calls:,.1f}"),
            amount(self.tokens or None, f"{self.tokens:,.0f}"),
            amount(self.seconds, f"{self.seconds:,.1f}"),
            *(amount(usd, dollars(usd)) for usd in (self.usd, self.uncached_usd)),
        ]


def outlay(series: Series, role: str | None = None) -> QueryCost:
    """A series' mean cost for a query, of one role or of all."""
    used = sum((c for name, c in _usage(series).items() if role in (None, name)), Counter[str]())
    by_role = added(part for row in series.rows for part in (row.cost, row.context_cost))
    costs = [cost for name, cost in by_role.items() if role in (None, name)]
    usd, rows = total_usd(costs) if costs else None, len(series.scored)
    calls, tokens, milliseconds = (used[key] / rows for key in ("calls", "tokens", "milliseconds"))
    saved = _saved_usd(series, by_role, role)
    uncached = None if usd is None or saved is None else (usd + saved) / rows
    return QueryCost(calls, tokens, milliseconds / 1000, usd and usd / rows, uncached)


def _saved_usd(series: Series, paid: Costs, role: str | None) -> float | None:
    """The price of the tokens that were used, and that the cache spared."""
    settings = series.source.run.manifest.settings
    models = {"planner": settings.model, "writer": settings.writer, "judge": settings.judge}
    found = {name: settings.prices.get(model.name) for name, model in models.items()}
    saved = {
        name: Cost(
            prompt_tokens=max(0, used["prompt"] - paid.get(name, Cost()).prompt_tokens),
            completion_tokens=max(0, used["completion"] - paid.get(name, Cost()).completion_tokens),
        )
        for name, used in _usage(series).items()
        if used["cached"] and role in (None, name)
    }
    prices = {name: Price(**vars(price)) for name, price in found.items() if price}
    return total_usd(priced(saved, prices).values())


def _usage(series: Series) -> dict[str, Counter[str]]:
    contexts = {(r.episode, r.repeat): r.context_usage for r in series.scored if r.context_usage}
    by_role: dict[str, Counter[str]] = defaultdict(Counter)
    for usages in (*contexts.values(), *(row.usage for row in series.scored)):
        for role, used in usages.items():
            sums = by_role[role]
            sums["calls"] += used.calls
            sums["cached"] += used.cached
            sums["invalid"] += used.invalid
            sums["tokens"] += used.prompt_tokens + used.completion_tokens
            sums["prompt"] += used.prompt_tokens
            sums["completion"] += used.completion_tokens
            sums["milliseconds"] += round(1000 * used.seconds)
    return dict(sorted(by_role.items()))


def cost(comparison: Comparison) -> Table:
    lines = [
        Line([words(s.label), rate(s.summary.success), *outlay(s).cells], s.role)
        for s in comparison.series
        if s.scored and s.source.agent not in INTERACTIVE
    ]
    note = (
        "Means for one scored query, with its share of the context. Calls, tokens and seconds "
        "count a cached reply as when it was made; USD is only what was paid. USD uncached adds "
        "the price of cached replies, and so does not depend on what ran before."
    )
    columns = ("Arm", "Success", "Calls", "Tokens", "Seconds", *_USD)
    return Table("cost", "Cost against success", columns, lines, note)


def roles(comparison: Comparison) -> Table:
    lines = []
    for series in comparison.series:
        for role, used in _usage(series).items():
            cells = [*outlay(series, role).cells, count(used["cached"]), count(used["invalid"])]
            lines.append(Line([words(series.label), words(role), *cells], series.role))
    columns = ("Arm", "Role", "Calls", "Tokens", "Seconds", *_USD, "Cached", "Invalid")
    note = "Means as above. Cached and invalid replies are totals."
    return Table("roles", "Cost by role", columns, lines, note)


def commands(comparison: Comparison) -> Table:
    lines = []
    for source in comparison.sources:
        manifest = source.run.manifest
        texts = (
            comparison.names[source] or source.run.path.resolve().name,
            without_url_secrets(manifest.command),
            manifest.suite_hash[:12],
            manifest.prompts_hash[:12],
            ", ".join(f"{name} {version}" for name, version in manifest.versions.items()),
        )
        lines.append(Line([words(text) for text in texts]))
    columns = ("Run", "Command", "Episodes", "Prompts", "Versions")
    note = "With a new --out and --cache recordings, it runs afresh. run.json holds every setting."
    return Table("commands", "The command that repeats the run", columns, lines, note)
