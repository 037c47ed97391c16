"""What a node needs of the python-can bus that it runs on."""

from collections.abc import Iterator
from contextlib import contextmanager

import can
from can.interfaces.virtual import VirtualBus
from can.typechecking import CanFilter, CanFilters

from canseal.bus.membership import Membership
from canseal.errors import CanSealError
from canseal.model.identifiers import CONTROL_PREFIXES, first_control_id, id_bits

_claims: dict[int, object] = {}  # on buses, by their id()


@contextmanager
def sole_reader_of(bus: can.BusABC) -> Iterator[None]:
    claim = object()
    if _claims.setdefault(id(bus), claim) is not claim:  # one step, whatever other threads do
        raise CanSealError(
            f"another SecureBus reads {bus.channel_info}, and each would lose frames to the other: "
            "open a can.Bus for each"
        )
    try:
        yield
    finally:
        del _claims[id(bus)]


def check_fd(bus: can.BusABC, member: Membership) -> None:
    """A bus that was opened for classic frames would pass over CAN FD's without a word."""
    # The virtual bus carries any frame, and takes no notice of fd=True.
    if bus.protocol is not can.CanProtocol.CAN_20 or isinstance(bus, VirtualBus):
        return
    for name, spec in (*member.sends.items(), *member.receives.items()):
        if spec.fd:
            raise CanSealError(
                f"the stream {name!r} has CAN FD frames, but {bus.channel_info} is open for "
                "classic ones: open it with fd=True, or pass assume_fd=True to SecureBus if its "
                "interface does not report CAN FD"
            )


def widen_filters(bus: can.BusABC, member: Membership) -> None:
    """Lets control frames in, and each seal whose body comes in."""
    if not (filters := bus.filters):
        return
    control: CanFilter = {
        "can_id": first_control_id(member.control_prefix),
        "can_mask": first_control_id(CONTROL_PREFIXES[-1]),
        "extended": True,
    }
    added = [] if control in filters else [control]
    for spec in member.receives.values():
        passing = [_passes(filters, can_id, spec.extended) for can_id in spec.identifiers]
        if passing == [True, False]:
            mask = (1 << id_bits(spec.extended)) - 1
            added.append(
                {"can_id": spec.identifiers[1], "can_mask": mask, "extended": spec.extended}
            )
    if added:
        bus.set_filters([*filters, *added])


def _passes(filters: CanFilters, can_id: int, extended: bool) -> bool:
    return any(
        each.get("extended", extended) == extended
        and (each["can_id"] ^ can_id) & each["can_mask"] == 0
        for each in filters
    )
