"""A python-can bus whose messages are secured, for any of the application's threads."""

import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

import can
from can.typechecking import CanFilters

from canseal.bus import inner_bus
from canseal.bus.keyring import UPDATE, Keyring, ciphers_of
from canseal.bus.keys import log
from canseal.bus.mailbox import Mailbox
from canseal.bus.membership import Membership
from canseal.bus.messages import UnsecuredMessage
from canseal.bus.state_file import open_state
from canseal.bus.station import Station
from canseal.common.text import named
from canseal.engine.node import Diagnosis, WatchCounts
from canseal.errors import CanSealError
from canseal.model.identifiers import id_bits, id_fits, id_text
from canseal.model.spec import Spec

_POLL_SECONDS = 0.005
_SEND_SECONDS = 1.0
# The thread keeps senders waiting while it sends, and its syncs and requests repeat anyway.
_BACKGROUND_SEND_SECONDS = 0.02
# So that a timeout of 0 does not fail merely because the thread is at work.
_LEAST_TURN_SECONDS = 0.05
_STOP_SECONDS = 5.0
_MOST_NAMES = 20
_SILENCE_SECONDS = 2.0
_LONGEST_SILENCE_SECONDS = 24 * 86_400  # the library forgets a message's age after that


class BusError(CanSealError, can.CanOperationError):
    """Caught by handlers of either package's errors."""


class SecureBus(can.BusABC):
    """Seals what is sent and verifies what is received. A thread does the rest, orders too.

    Once made, it is the only reader of `bus`, and shuts it down with itself. `state` is a file from
    create_state(). Frames of no stream are dropped, or marked as UnsecuredMessage. `assume_fd` is
    for a `bus` that carries CAN FD frames, but whose `protocol` does not say so.
    """

    def __init__(
        self,
        bus: can.BusABC,
        member: Membership,
        state: str | os.PathLike[str],
        *,
        unsecured: Literal["drop", "mark"] = "drop",
        listen_only: bool = False,
        accept_weak_tag: bool = False,
        assume_fd: bool = False,
        can_filters: CanFilters | None = None,
    ) -> None:
        if unsecured not in ("drop", "mark"):
            raise CanSealError(f"unsecured is 'drop' or 'mark', not {unsecured!r}")
        if not (member.sends or member.receives):
            raise CanSealError("a node needs a stream to send or to receive")
        ciphers = ciphers_of(member)
        if not (accept_weak_tag or member.accept_weak_tag):
            for cipher in ciphers:
                cipher.check_strength("pass accept_weak_tag=True")
        member.check(ciphers[0])
        if not assume_fd:
            inner_bus.check_fd(bus, member)
        self._can_protocol = bus.protocol
        self.channel_info = f"CanSeal node {member.number} on {bus.channel_info}"
        self._bus, self._listen_only = bus, listen_only
        self._turn = threading.Lock()  # for the station, and so that frames leave in sealing order
        self._mailbox = Mailbox()
        self._process = os.getpid()
        self._suspected: set[str] = set()

        with ExitStack() as held:
            held.enter_context(inner_bus.sole_reader_of(bus))
            file = held.enter_context(open_state(Path(state), member.number))
            self._keyring = Keyring(member, ciphers, file)
            node = self._keyring.new_node(listen_only)
            self._station = Station(
                bus, member, node, file, self._mailbox, marks=unsecured == "mark"
            )
            inner_bus.widen_filters(bus, member)
            self._station.transmit(lambda: _SEND_SECONDS)
            self._held = held.pop_all()
        super().__init__(channel=self.channel_info, can_filters=can_filters)
        self._thread = threading.Thread(target=self._serve, name=self.channel_info, daemon=True)
        self._thread.start()

    def send(self, msg: can.Message, timeout: float | None = None) -> None:
        """Seals a message of a stream that this node sends. It waits 1 s unless told otherwise.

        Nothing leaves in clear but an UnsecuredMessage.
        """
        end = time.monotonic() + (_SEND_SECONDS if timeout is None else timeout)

        def time_left() -> float:
            return max(0.0, end - time.monotonic())

        identifier = (msg.arbitration_id, bool(msg.is_extended_id))
        name = (
            f"the {'extended' if identifier[1] else 'standard'} identifier {id_text(*identifier)}"
        )
        self._check_running()  # before any lock, which a forked process may never get
        if self._listen_only:
            raise BusError("a listen-only node cannot send")
        # A driver would cut it down, perhaps to a secured identifier.
        if not id_fits(*identifier):
            raise BusError(f"{name} does not fit in {id_bits(identifier[1])} bits")
        if isinstance(msg, UnsecuredMessage):
            if self._station.is_reserved(*identifier):
                raise BusError(f"{name} is a secured or a control identifier")
            with self._turn_to_send(time_left()):
                self._bus.send(msg, time_left())
            return
        if (spec := self._station.outboxes.get(identifier)) is None:
            raise BusError(
                f"this node sends no stream on {name}: check is_extended_id, "
                "or send an UnsecuredMessage"
            )
        if msg.is_remote_frame or msg.is_error_frame:
            raise BusError("a remote or error frame cannot be secured")
        if msg.is_fd and not spec.fd:
            raise BusError(f"a CAN FD frame cannot be secured on {spec}, whose frames are classic")
        if len(msg.data) != spec.length:
            raise BusError(f"a message on {spec} has {spec.length} bytes, not {len(msg.data)}")
        with self._turn_to_send(time_left()):
            try:
                self._station.node.send(spec, bytes(msg.data))
                failure = self._station.transmit(time_left)
            except (CanSealError, OSError) as error:
                self._mailbox.stop(str(error))
                raise BusError(f"the node has stopped: {error}") from error
        if failure is not None:
            raise failure

    def recv(self, timeout: float | None = None) -> can.Message | None:
        """The next message. It is refused while a stream is only watched."""
        if watched := sorted(self._station.unenforced):
            raise BusError(
                f"the stream {watched[0]!r} is only watched: call recv_unverified(), "
                f"or first enforce({watched[0]!r})"
            )
        return super().recv(timeout)

    def recv_unverified(self, timeout: float | None = None) -> can.Message | None:
        """As recv(), and each body of a watched stream at once, as an UnverifiedMessage."""
        return super().recv(timeout)

    def watch_counts(self, stream: str) -> WatchCounts:
        """How many bodies of a watched stream verified, and how many would have been refused."""
        spec = self._watched(stream)
        with self._turn:
            return self._station.node.watch_counts(spec)

    def enforce(self, stream: str) -> None:
        """From now on a watched stream has only verified messages. Unread bodies are dropped."""
        self._watched(stream)
        self._check_running()
        with self._turn:
            self._station.enforce(stream)

    def synced(self, stream: str) -> bool:
        """Whether a received stream's counter is known, and no second sender locks it out."""
        spec = self._received(stream)
        with self._turn:
            return self._station.node.synced(spec)

    def diagnose(self, stream: str, silence: float = _SILENCE_SECONDS) -> Diagnosis:
        """Why a received stream has had no message for `silence` seconds, or that it delivers."""
        spec = self._received(stream)
        if not 0 < silence <= _LONGEST_SILENCE_SECONDS:
            raise BusError(f"a silence is over 0 seconds and at most 24 days, not {silence}")
        self._check_running()
        with self._turn:
            self._station.node.poll()  # or a short silence would be blamed on the thread's pace
            return self._station.node.diagnose(spec, round(silence * 1000))

    def generations(self) -> dict[str, int]:
        """By each key file's name, the generation of the key that the node seals with."""
        return self._keyring.generations()

    def drops(self) -> dict[str, int]:
        """How often each reason to drop a frame has come up. The library's wrap at 65,536."""
        with self._turn:
            return dict(Counter(self._station.node.drops()) + self._mailbox.drops())

    def shutdown(self) -> None:
        if self._is_shutdown or os.getpid() != self._process:
            return
        super().shutdown()
        self._mailbox.stop("it was shut down")
        if self._thread is not threading.current_thread():  # which may hold the last reference
            self._thread.join(_STOP_SECONDS)
        with self._turn:
            self._held.close()
        self._bus.shutdown()

    def _received(self, stream: str) -> Spec:
        receives = self._station.receives
        if stream in receives:
            return receives[stream]
        cause = f"this node receives no stream {stream!r}"
        if not isinstance(stream, str):
            cause = "give the stream's name, not its identifier or its Spec"
        names = named([repr(name) for name in receives], _MOST_NAMES) or "none"
        raise BusError(f"{cause}; the streams that this node receives: {names}")

    def _watched(self, stream: str) -> Spec:
        spec = self._received(stream)
        if stream not in self._station.watches:
            raise BusError(f"this node does not watch {stream!r}: it verifies every message")
        return spec

    def _recv_internal(self, timeout: float | None) -> tuple[can.Message | None, bool]:
        if (message := self._mailbox.take(timeout)) is None:
            self._check_running()
        return message, False

    @contextmanager
    def _turn_to_send(self, seconds: float) -> Iterator[None]:
        seconds = min(max(seconds, _LEAST_TURN_SECONDS), threading.TIMEOUT_MAX)
        if not self._turn.acquire(timeout=seconds):
            raise BusError("timed out behind an earlier frame: does any node acknowledge?")
        try:
            self._check_running()
            yield
        finally:
            self._turn.release()

    def _serve(self) -> None:
        try:
            while self._mailbox.stopped is None:
                message = self._bus.recv(_POLL_SECONDS)
                with self._turn:
                    if self._mailbox.stopped is not None:
                        return
                    self._station.take(message)
                    self._station.transmit(lambda: _BACKGROUND_SEND_SECONDS)
                    locked_out = self._station.newly_locked_out()
                    suspects = self._station.lookout.suspects()
                # Outside the lock, since a handler may call this bus.
                for stream, diagnosis in locked_out.items():
                    log.warning("%s, stream %r: %s", self.channel_info, stream, diagnosis)
                if suspects:
                    self._look_into(suspects)
        # Whatever a driver raises must reach the application, at its next call.
        except Exception as error:
            self._mailbox.stop(str(error) or type(error).__name__)

    def _look_into(self, streams: list[str]) -> None:
        """Only a key file can prove that the node was left out, and so stop it."""
        self._keyring.check_keys()
        for stream in streams:
            if stream not in self._suspected:
                self._suspected.add(stream)
                log.warning(
                    "%s, stream %r: its other end has another key, or other settings. If the key "
                    "was rotated without this node, %s",
                    *(self.channel_info, stream, UPDATE),
                )

    def _check_running(self) -> None:
        if os.getpid() != self._process:
            raise BusError("a forked process cannot use the node: it would repeat its nonces")
        if self._mailbox.stopped is not None:
            raise BusError(f"the node has stopped: {self._mailbox.stopped}")
