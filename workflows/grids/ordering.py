"""Fills the grid that a report's outline asks for, and has its sections written from it."""

from activities.tasks.coordinating import Opening, Playbook
from activities.tasks.report_grids import FilledGrid, OrderGrid, SurveyGrid
from masthead.models.outline import Outline
from masthead.models.parts import Part, body_of
from workflows.commissions import Commission, Plan
from workflows.grids.filling import fill_grid
from workflows.steps import Steps


def answered_by_grid(outline: Outline, playbook: Playbook) -> tuple[Part, ...]:
    """A small model cannot fill cells, so it treats every section alike."""
    parts = () if playbook.profile.extractive else body_of(outline)
    return tuple(part for part in parts if part.plan_in(outline).columns)


async def order_grid(
    steps: Steps, outline: Outline, playbook: Playbook, opening: Opening
) -> FilledGrid | None:
    """Under a deadline, it stops in time for drafting, and the other rows count as unread."""
    if not answered_by_grid(outline, playbook):
        return None
    await steps.do(OrderGrid())
    limit, filling = playbook.gathering_seconds, steps.on_the_side(fill_grid(steps, playbook))
    await steps.within(filling, limit and max(1, limit - steps.clock.seconds()))
    return await steps.do(SurveyGrid(previous_edition=opening.previous_edition))


def with_grid(plan: Plan, grid: FilledGrid | None) -> Plan:
    """If the grid has changed, no earlier count may stand, nor anything that was built on one."""
    if grid is None:
        return plan
    outdated = set(answered_by_grid(plan.outline, plan.playbook)) if grid.has_changed else set()
    needs = {part: part.plan_in(plan.outline).builds_on for part in body_of(plan.outline)}
    for _ in needs:
        outdated |= {p for p, own in needs.items() if outdated & set(map(Part.section, own))}
    return plan.but(
        playbook=plan.playbook.but(has_tools=True, grid=grid.fingerprint),
        grid_listing=grid.listing,
        outdated=tuple(part for part in needs if part in outdated),
    )


def from_the_grid(commission: Commission, plan: Plan) -> Commission:
    """The grid has read its sources, so a section that it answers only queries it."""
    if commission.part not in answered_by_grid(plan.outline, plan.playbook):
        return commission
    listing = (plan.grid_listing,) if plan.grid_listing else ()
    return commission.but(
        playbook=commission.playbook.but(reading_tokens=0),
        reading_tokens=0,
        trail=commission.trail.but(is_gathered=True, everything=False, sources=listing),
    )
