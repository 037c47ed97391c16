"""SecOC frames under the application's own freshness values. Nothing here does I/O on a bus."""

import re
import threading
from collections.abc import Callable
from functools import partial
from operator import index
from os import PathLike
from pathlib import Path

import can

from canseal.bus.keys import key_for
from canseal.bus.messages import message_of
from canseal.engine import streams
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.ciphers import catalogue
from canseal.model.protocol import AUTH_MODE, BODY_BYTES, SECOC_CIPHER, SECOC_PROFILE
from canseal.model.secoc import Bits, SecOc
from canseal.model.spec import Key, Spec

_HEX_KEY = re.compile(r"\s*(0x)?([0-9a-f]{2}[\s:]*){16}", re.IGNORECASE)
_Open = Callable[[bytes, int, bool], tuple[str, bytes]]


class RejectedFrameError(CanSealError):
    """`status` names the reason, such as bad-tag."""

    def __init__(self, status: str) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return f"the frame is rejected: {self.status}"


class SecOcStream:
    """One stream. `key` is 16 bytes, or the path of an aes-128-cmac key file.

    A number of bits that is None is the profile's.
    """

    def __init__(
        self,
        key: bytes | bytearray | str | PathLike[str],
        can_id: int,
        data_id: int,
        *,
        length: int = BODY_BYTES,
        profile: str = SECOC_PROFILE,
        freshness_bits: int | None = None,
        sent_freshness_bits: int | None = None,
        mac_bits: int | None = None,
        accept_replays: bool = False,
        extended: bool = False,
        fd: bool = False,
    ) -> None:
        given = zip(Bits._fields, (freshness_bits, sent_freshness_bits, mac_bits), strict=True)
        bits = {name: index(count) for name, count in given if count is not None}
        consent = accept_replays is True  # and not some text such as "no"
        secoc = SecOc.of_profile(profile, index(data_id), accept_replays=consent, **bits)
        self._spec = Spec(index(can_id), extended, index(length), AUTH_MODE, secoc=secoc, fd=fd)
        self._key = _key_from(key)
        streams.prepare(self._key, self._spec)

    def seal(self, payload: bytes | bytearray, freshness: int) -> can.Message:
        # A plain bytes() would make zeros of a number.
        data = bytes(memoryview(payload))
        (frame,) = streams.seal(self._key, self._spec, index(freshness), data)
        return message_of(frame)

    def open(self, message: can.Message, freshness: int) -> bytes:
        """The payload, if it verifies under exactly this value. It does not notice a replay."""
        under_value = partial(streams.open_secoc, self._key, self._spec, index(freshness))
        return _payload(self._spec, message, under_value)

    def receiver(self, first: int, attempts: int = 1) -> "SecOcReceiver":
        """It accepts values from `first` on, and tries a frame under `attempts` of them."""
        opener = streams.Opener(self._key, self._spec, index(first), index(attempts))
        return SecOcReceiver(self._spec, opener)


class SecOcReceiver:
    """Works out each frame's freshness value from its low bits, and accepts no value twice."""

    def __init__(self, spec: Spec, opener: streams.Opener) -> None:
        self._spec, self._opener = spec, opener
        self._turn = threading.Lock()  # or two threads could both accept one frame

    @property
    def next_freshness(self) -> int:
        """One above the last accepted value: the `first` of the next start."""
        with self._turn:
            return self._opener.next_counter

    def open(self, message: can.Message) -> bytes:
        """The payload. A rejected frame changes nothing."""
        with self._turn:
            return _payload(self._spec, message, self._opener.open)


def _key_from(source: bytes | bytearray | str | PathLike[str]) -> Key:
    if isinstance(source, bytes | bytearray):
        return Key(catalogue()[SECOC_CIPHER], bytes(source))
    # The error for a missing file would put the key into the application's log.
    if isinstance(source, str) and _HEX_KEY.fullmatch(source) and not Path(source).exists():
        raise CanSealError("a text is the path of a key file: give a key as bytes.fromhex(...)")
    return key_for(key_file.read(Path(source)), [SECOC_CIPHER])


def _payload(spec: Spec, message: can.Message, open_frame: _Open) -> bytes:
    if message.is_error_frame:
        raise RejectedFrameError("error-frame")
    if (message.arbitration_id, message.is_extended_id) != (spec.can_id, spec.extended):
        raise RejectedFrameError("wrong-id")
    if message.is_fd != spec.fd and not message.is_remote_frame:
        raise RejectedFrameError("fd-frame" if message.is_fd else "classic-frame")
    dlc = min(message.dlc, 0xFF)
    status, payload = open_frame(bytes(message.data), dlc, message.is_remote_frame)
    if status != "ok":
        raise RejectedFrameError(status)
    return payload
