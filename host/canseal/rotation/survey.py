"""Asks nodes what they hold in each of their groups, which changes nothing."""

from collections.abc import Iterable

from canseal.engine.orders import Order, Step
from canseal.network.model import Group
from canseal.rotation.courier import Courier
from canseal.rotation.replies import Failure, Outcome
from canseal.rotation.roster import Roster

Survey = dict[Group, dict[int, Outcome]]


def survey(roster: Roster, courier: Courier, numbers: Iterable[int]) -> Survey:
    """All nodes are asked at once, so those that are off cost one wait together."""
    found: Survey = {group: {} for group in roster.network.groups}
    waiting = {number: roster.groups_of(number) for number in numbers}
    while asked := {number: groups.pop(0) for number, groups in waiting.items() if groups}:
        orders = {number: Order(Step.QUERY, group.id) for number, group in asked.items()}
        for number, outcome in courier.deliver(orders).items():
            found[asked[number]][number] = outcome
            while isinstance(outcome, Failure) and waiting[number]:
                found[waiting[number].pop()][number] = outcome
    return found
