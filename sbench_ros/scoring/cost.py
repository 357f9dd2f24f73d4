"""The cost of model calls. Tokens are stored, so prices can be set or corrected later."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sbench_ros.core.dialogue import ModelCall
from sbench_ros.core.model import ReplyDetails
from sbench_ros.episodes.unit import Cost, Price, Usage

Costs = dict[str, Cost]
Prices = Mapping[str, Price] | None

_PLAIN = ReplyDetails()


def cost_of(calls: Iterable[ModelCall], prices: Prices) -> Costs:
    """The cost of the calls, by role. A reply from the cache costs nothing."""
    each = (
        {c.role: Cost() if c.cached else paid_call(c.prompt_tokens, c.completion_tokens, c.details)}
        for c in calls
    )
    return priced(added(each), prices)


def paid_call(prompt_tokens: int, completion_tokens: int, details: ReplyDetails = _PLAIN) -> Cost:
    """The cost of one uncached call, without the tries whose replies were not used."""
    return Cost(
        calls=1,
        unmetered=int(not prompt_tokens and not details.was_refused),
        cached_tokens=min(details.cached_tokens, prompt_tokens),
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
    )


def cost_from(usage: Mapping[str, Usage]) -> Costs:
    """Estimate the cost of a unit stored without one, taking cached calls as of mean size."""
    costs = {}
    for role, used in usage.items():
        calls = used.calls - used.cached
        costs[role] = Cost(
            calls=calls,
            unmetered=0 if used.prompt_tokens else calls,
            prompt_tokens=used.prompt_tokens * calls // used.calls,
            completion_tokens=used.completion_tokens * calls // used.calls,
        )
    return costs


def added(parts: Iterable[Mapping[str, Cost]]) -> Costs:
    """Sum costs, role by role."""
    by_role = defaultdict(list)
    for part in parts:
        for role, cost in part.items():
            by_role[role].append(cost)
    return {
        role: Cost(
            calls=sum(cost.calls for cost in costs),
            unmetered=sum(cost.unmetered for cost in costs),
            prompt_tokens=sum(cost.prompt_tokens for cost in costs),
            completion_tokens=sum(cost.completion_tokens for cost in costs),
            cached_tokens=sum(cost.cached_tokens for cost in costs),
            usd=total_usd(costs),
        )
        for role, costs in sorted(by_role.items())
    }


def priced(costs: Mapping[str, Cost], prices: Prices) -> Costs:
    """Fill in each role's `usd`. Empty if `prices` is None, as for an agent that is free."""
    if prices is None:
        return {}
    return {r: c.model_copy(update={"usd": _usd(c, prices.get(r))}) for r, c in costs.items()}


def total_usd(costs: Iterable[Cost]) -> float | None:
    """The sum in US dollars. None if any part is unknown."""
    amounts = [cost.usd for cost in costs]
    return None if None in amounts else round(sum(filter(None, amounts)), 9)


def dollars(usd: float | None) -> str:
    """Format an amount. A small one keeps three digits, so that it never reads as zero."""
    if usd is None:
        return "unpriced"
    decimals = next((n for n in range(2, 9) if usd >= 10 ** (2 - n) or not usd), 9)
    return f"${usd:,.{decimals}f}"


def _usd(cost: Cost, price: Price | None) -> float | None:
    if price is None or (cost.unmetered and (price.prompt or price.completion)):
        return None
    millionths = cost.prompt_tokens * price.prompt + cost.completion_tokens * price.completion
    if price.cached is not None:
        millionths += cost.cached_tokens * (price.cached - price.prompt)
    return round(millionths / 1e6, 9)
