"""canseal::Sealer and canseal::Opener. The caller answers for the counters."""

import ctypes
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_uint8, c_uint32, c_uint64, c_void_p
from functools import cache

from canseal.engine import library
from canseal.engine.library import Build, CFrame, CSpec, Frame
from canseal.model.ciphers import Cipher
from canseal.model.protocol import FD_FRAME_BYTES, WHOLE_MESSAGE_BYTES
from canseal.model.spec import Key, Spec

_SIGNATURES: library.Signatures = {
    "seal": (c_uint8, c_char_p, POINTER(CSpec), c_uint64, c_char_p, POINTER(CFrame)),
    "openerNew": (c_void_p, c_char_p, POINTER(CSpec)),
    "openerFree": (None, c_void_p),
    "openerBegin": (c_uint8, c_void_p, c_uint64),
    "openerOpen": (c_uint8, c_void_p, c_uint32, c_bool, c_uint8, c_char_p, c_char_p, c_void_p),
}
_SECOC_SIGNATURES: library.Signatures = {
    **_SIGNATURES,
    "openerSetAttempts": (None, c_void_p, c_uint8),
    "openUnder": (c_uint8, c_char_p, POINTER(CSpec), c_uint64, c_bool, c_uint8, c_char_p, c_char_p),
}


@cache
def _load(cipher: Cipher, build: Build) -> ctypes.CDLL:
    bridge = {Build.WHOLE: "whole_streams", Build.SECOC: "secoc_streams"}.get(build, "streams")
    signatures = _SECOC_SIGNATURES if build is Build.SECOC else _SIGNATURES
    return library.load(bridge, cipher, build, signatures)


def _bridge(key: Key, spec: Spec) -> ctypes.CDLL:
    spec.check_cipher(key.cipher)
    return _load(key.cipher, Build.for_streams([spec]))


def prepare(key: Key, spec: Spec) -> None:
    """Fails now if the stream's cipher cannot be used or built."""
    _bridge(key, spec)


def seal(key: Key, spec: Spec, counter: int, payload: bytes) -> list[Frame]:
    """One message's frames. Two payloads under one key, identifier and counter give both away."""
    spec.check_counter(counter)
    if spec.secoc is not None:
        spec.secoc.check_sendable(counter)
    spec.check_payload(payload)
    frames = (CFrame * spec.frames)()
    library.check(_bridge(key, spec).seal(key.secret, CSpec.of(spec), counter, payload, frames))
    return [frame.frame() for frame in frames]


def open_secoc(
    key: Key, spec: Spec, freshness: int, data: bytes, dlc: int, remote: bool = False
) -> tuple[str, bytes]:
    """As Opener.open, but under exactly this value, and with nothing remembered."""
    spec.check_counter(freshness)
    if not remote and not len(data) == dlc <= FD_FRAME_BYTES:
        return "wrong-length", b""
    payload = ctypes.create_string_buffer(WHOLE_MESSAGE_BYTES)
    stream = (key.secret, CSpec.of(spec), freshness)
    status = _bridge(key, spec).openUnder(*stream, remote, dlc, data, payload)
    return library.statuses()[status][0], b"" if status else payload.raw[: spec.length]


class Opener:
    """Accepts frames from the counter `first` on. `next_counter` is one above the last accepted.

    A SecOC frame is tried under `attempts` freshness values that end in the bits it carries.
    """

    def __init__(self, key: Key, spec: Spec, first: int, attempts: int = 1) -> None:
        spec.check_counter(first)
        spec.check_attempts(attempts)
        bridge = _bridge(key, spec)
        self._handle = bridge.openerNew(key.secret, CSpec.of(spec))
        weakref.finalize(self, bridge.openerFree, self._handle)
        library.check(bridge.openerBegin(self._handle, first))
        if attempts > 1:
            bridge.openerSetAttempts(self._handle, attempts)
        self.next_counter = first
        self._open = bridge.openerOpen
        self._can_id, self._length = spec.can_id, spec.length
        self._names = [name for name, _ in library.statuses()]
        self._payload = ctypes.create_string_buffer(WHOLE_MESSAGE_BYTES)
        self._steps = c_uint64()
        self._full_turn = 1 << 64 if spec.counter_bits == 64 else 0  # which `_steps` shows as 0
        self._steps_address = ctypes.addressof(self._steps)

    def open(
        self, data: bytes, dlc: int, remote: bool = False, can_id: int | None = None
    ) -> tuple[str, bytes]:
        """The name of the status, and the message if that is `ok`.

        `dlc` is the length in bytes, and `can_id` is the body's unless given. The caller turns away
        a CAN FD frame on a classic stream.
        """
        if not remote and not len(data) == dlc <= FD_FRAME_BYTES:
            return "wrong-length", b""
        can_id = self._can_id if can_id is None else can_id
        status = self._open(
            self._handle, can_id, remote, dlc, data, self._payload, self._steps_address
        )
        self.next_counter += self._steps.value or (0 if status else self._full_turn)
        return self._names[status], b"" if status else self._payload.raw[: self._length]
