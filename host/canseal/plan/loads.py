"""The share of the bus that the cyclic messages take, as fractions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from canseal.model.protocol import FD_FRAME_BYTES, FRAME_BYTES
from canseal.plan import frames
from canseal.plan.frames import Frame, Rates
from canseal.plan.traffic import Message


@dataclass(frozen=True)
class BusLoad:
    """`data` is every message as planned, secured or not."""

    plain: float
    data: float
    syncs: float

    @property
    def secured(self) -> float:
        return self.data + self.syncs


def bus_load(messages: Sequence[Message], rates: Rates) -> BusLoad:
    def seconds(sent: Iterable[Frame]) -> float:
        return sum(frame.seconds(rates) for frame in sent)

    return BusLoad(
        plain=sum(each.per_second * seconds(each.plain_frames) for each in messages),
        data=sum(each.per_second * seconds(each.frames) for each in messages),
        syncs=_syncs_per_second(messages) * seconds([frames.sync_frame(0)] * frames.SYNC_FRAMES),
    )


def in_single_fd_frames(messages: Sequence[Message], rates: Rates) -> BusLoad:
    """If each message with its trailer, and each sync, were one CAN FD frame: the JSON's can_fd."""

    def seconds(length: int, extended: bool) -> float:
        return Frame(0, extended, min(length, FD_FRAME_BYTES), fd=True).seconds(rates)

    plain = data = 0.0
    for each in messages:
        length = each.spec.length + each.spec.tag_bytes + 1 if each.spec else each.length
        if each.spec and each.spec.secoc:
            length = each.spec.length + each.spec.secoc.trailer_bytes
        plain += each.per_second * seconds(each.length, each.extended)
        data += each.per_second * seconds(length, each.extended)
    sync = seconds(frames.SYNC_FRAMES * FRAME_BYTES, extended=True)
    return BusLoad(plain, data, _syncs_per_second(messages) * sync)


def _syncs_per_second(messages: Sequence[Message]) -> float:
    return sum(each.has_syncs for each in messages) * 1000 / frames.SYNC_MILLIS
