"""A grid's expected cost, in words."""

from masthead.models.grid import Estimate
from masthead.text import count


def describe_estimate(estimate: Estimate, budget_usd: float | None = None) -> str:
    if not estimate.cells:
        return "No cell needs to be filled."
    work = [count(estimate.calls, "call"), f"{float(f'{estimate.tokens:.2g}'):,.0f} tokens"]
    work += [count(estimate.searches, "search", "searches")] if estimate.searches else []
    price = estimate.cost_usd
    dollars = "an unknown price"
    if price is not None:
        dollars = "under $0.01" if 0 < price < 0.01 else f"${price:,.2f}"
    told = f"Estimate for {count(estimate.cells, 'cell')}: about {', '.join(work)}, and {dollars}."
    if budget_usd and price and price > budget_usd:
        return f"{told} That is over the budget of ${budget_usd:g}, where the grid will park."
    return told
