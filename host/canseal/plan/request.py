"""From a DBC file's messages and what the user asks for, to the streams that are planned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from canseal import network
from canseal.common.text import quoted
from canseal.errors import CanSealError
from canseal.model.ciphers import NO_CIPHER, catalogue
from canseal.model.protocol import DEFAULT_DATA_BITRATE, MAX_DATA_BITRATE
from canseal.plan import described, traffic
from canseal.plan.assessment import Settings
from canseal.plan.frames import Rates
from canseal.plan.layouts import Scheme, lay_out
from canseal.plan.traffic import Choice, Message, Protection


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    settings: Settings
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        bitrate, data_bitrate = self.settings.rates
        if self.settings.fd and not bitrate <= data_bitrate <= MAX_DATA_BITRATE:
            span = f"{bitrate} to {MAX_DATA_BITRATE} bit/s"
            raise CanSealError(f"the data bit rate of this bus is {span}, not {data_bitrate}")


def from_options(
    messages: Sequence[Message],
    choice: Choice,
    protection: Protection,
    scheme: Scheme,
    rates: Rates,
) -> Request:
    if protection.cipher != NO_CIPHER:
        scheme.check(protection)
    timed = [replace(m, on_fd_bus=scheme.fd) for m in traffic.with_periods(messages, choice)]
    prefix = traffic.free_control_prefix(messages)
    cipher, mode = protection.cipher, protection.mode
    return Request(
        lay_out(traffic.choose(timed, choice, protection), scheme, prefix),
        Settings(
            rates, scheme.fd, prefix, scheme.layout, cipher, mode, scheme.shortest(mode).tag_bytes
        ),
    )


def from_network(
    messages: Sequence[Message],
    choice: Choice,
    path: Path,
    bitrate: int | None,
    data_bitrate: int | None,
) -> Request:
    """A rate that is given replaces the file's."""
    uses = {
        (m.can_id, m.extended): f"the identifier of the message {quoted(m.name)}" for m in messages
    }
    read = network.load(path, uses)
    read = replace(read, data_bitrate=data_bitrate or read.data_bitrate)
    rates = Rates(bitrate or read.bitrate, read.data_bitrate or DEFAULT_DATA_BITRATE)
    first = read.streams[0]
    cipher = catalogue()[first.cipher]
    return Request(
        traffic.with_periods(described.with_streams(messages, read), choice),
        Settings(rates, read.fd, read.control_prefix, None, cipher, first.mode, first.tag_bytes),
        list(described.differences(messages, read)),
    )
