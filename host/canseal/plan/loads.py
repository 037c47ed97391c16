"""The share of the bus that the cyclic messages take, as fractions."""

from collections.abc import Sequence
from dataclasses import dataclass

from canseal.plan import frames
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


def classic(messages: Sequence[Message], bitrate: int) -> BusLoad:
    return BusLoad(
        plain=sum(each.per_second * each.plain_bits for each in messages) / bitrate,
        data=sum(each.per_second * sum(each.frame_bits) for each in messages) / bitrate,
        syncs=_syncs_per_second(messages) * frames.SYNC_FRAMES * frames.SYNC_FRAME_BITS / bitrate,
    )


def on_can_fd(messages: Sequence[Message], bitrate: int, data_bitrate: int) -> BusLoad:
    """The same messages, if each one with its trailer, and each sync, were one CAN FD frame."""
    plain = data = 0.0
    for each in (message for message in messages if message.per_second):
        secured = frames.stream_length(each.length) + frames.trailer_bytes(each.tag_bytes)
        length = secured if each.secured else each.length
        rates = (each.extended, bitrate, data_bitrate)
        plain += each.per_second * frames.fd_seconds(each.length, *rates)
        data += each.per_second * frames.fd_seconds(length, *rates)
    sync = frames.fd_seconds(frames.SYNC_FRAMES * frames.CLASSIC_BYTES, True, bitrate, data_bitrate)
    return BusLoad(plain, data, _syncs_per_second(messages) * sync)


def _syncs_per_second(messages: Sequence[Message]) -> float:
    return sum(each.secured for each in messages) * 1000 / frames.SYNC_MILLIS
