"""A message's class says whether it has been verified."""

from typing import Self

import can

from canseal.engine.library import Frame


def message_of(frame: Frame) -> can.Message:
    return can.Message(
        arbitration_id=frame.can_id,
        is_extended_id=frame.extended,
        data=frame.data,
        is_fd=frame.fd,
        bitrate_switch=frame.fd,
    )


class VerifiedMessage(can.Message):
    """A stream's plain message. It comes from a holder of the key, and is no replay."""

    __slots__ = ("stream",)

    stream: str


class UnverifiedMessage(can.Message):
    """A watched stream's frame as it came. Anyone on the bus could have sent it."""

    __slots__ = ("stream",)

    stream: str


class UnsecuredMessage(can.Message):
    """A frame that anyone on the bus can read, and could have sent."""

    __slots__ = ()

    @classmethod
    def of(cls, message: can.Message) -> Self:
        copy = cls()
        for name in can.Message.__slots__:
            if not name.startswith("_"):
                setattr(copy, name, getattr(message, name))
        return copy
