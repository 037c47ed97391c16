"""Carries frames between a python-can bus and the library's node."""

from collections.abc import Callable

import can

from canseal.bus.lookout import Lookout
from canseal.bus.mailbox import Mailbox
from canseal.bus.membership import Membership
from canseal.bus.messages import UnsecuredMessage, UnverifiedMessage, VerifiedMessage, message_of
from canseal.bus.state_file import StateFile
from canseal.engine.library import Frame
from canseal.engine.node import SECOND_SENDER, Diagnosis, Node
from canseal.model.identifiers import is_control_id
from canseal.model.protocol import FD_FRAME_BYTES, FRAME_BYTES
from canseal.model.spec import Spec


def _identifiers(spec: Spec) -> list[tuple[int, bool]]:
    return [(can_id, spec.extended) for can_id in spec.identifiers]


class Station:
    """For one thread at a time. With `marks`, frames of no stream are delivered as unsecured."""

    def __init__(
        self,
        bus: can.BusABC,
        member: Membership,
        node: Node,
        state: StateFile,
        mailbox: Mailbox,
        *,
        marks: bool,
    ) -> None:
        self._bus, self._state, self._mailbox = bus, state, mailbox
        self._marks, self._control_prefix = marks, member.control_prefix
        self.receives = dict(member.receives)  # the caller's mapping may change
        self.outboxes = {(each.can_id, each.extended): each for each in member.sends.values()}
        self.watches = frozenset(member.watches)
        self.unenforced = self.watches  # it is replaced whole, so any thread may read it
        self._inboxes = {key: name for name, s in self.receives.items() for key in _identifiers(s)}
        streams = (*member.streams, *member.others)
        self._secured = {key for spec in streams for key in _identifiers(spec)}
        self._of_fd_streams = {key for spec in streams if spec.fd for key in _identifiers(spec)}
        self._warned_of: set[str] = set()
        self.node, self.lookout = node, Lookout(member, node)
        state.save(self.node.store)

    def newly_locked_out(self) -> dict[str, Diagnosis]:
        """Raising would let one replayed recording end every stream, and a can.Notifier too."""
        if not self.node.saw_second_sender():
            return {}
        found = {name: self.node.diagnose(spec, 0) for name, spec in self.receives.items()}
        new = {
            name: diagnosis
            for name, diagnosis in found.items()
            if diagnosis.name == SECOND_SENDER and name not in self._warned_of
        }
        self._warned_of.update(new)
        return new

    def take(self, message: can.Message | None) -> None:
        if message is None:
            self.node.poll()
            return
        identifier = (message.arbitration_id, message.is_extended_id)
        longest = FD_FRAME_BYTES if message.is_fd else FRAME_BYTES
        if message.is_error_frame or not self.is_reserved(*identifier):
            self.node.poll()
            if self._marks:
                self._mailbox.deliver(UnsecuredMessage.of(message))
            else:
                self._mailbox.drop("unsecured")
        elif message.is_fd and identifier not in self._of_fd_streams:
            self.node.poll()
            self._mailbox.drop("fd-frame")
        elif not (message.is_remote_frame or len(message.data) == message.dlc <= longest):
            self.node.poll()
            self._mailbox.drop("wrong-length")
        else:
            frame = Frame(*identifier, bytes(message.data), message.is_fd)
            with self.lookout.passing(frame):
                self.node.take_in(frame, min(message.dlc, longest), message.is_remote_frame)
            if (stream := self._inboxes.get(identifier)) is not None:
                self._deliver(stream, message)

    def enforce(self, stream: str) -> None:
        self.node.enforce(self.receives[stream])
        self._mailbox.discard_unverified(stream)
        self.unenforced -= {stream}  # last, since it lets recv() at the mailbox

    def _deliver(self, stream: str, last_frame: can.Message) -> None:
        spec = self.receives[stream]
        receive = self.node.receive_unverified if stream in self.watches else self.node.receive
        if (payload := receive(spec)) is None:
            return
        is_verified = stream not in self.unenforced
        message = (VerifiedMessage if is_verified else UnverifiedMessage)(
            timestamp=last_frame.timestamp,
            arbitration_id=spec.can_id,
            is_extended_id=spec.extended,
            channel=last_frame.channel,
            data=payload,
            is_fd=spec.fd,
            bitrate_switch=last_frame.bitrate_switch,
        )
        message.stream = stream
        if is_verified:
            self._warned_of.discard(stream)
        self._mailbox.deliver(message)

    def transmit(self, next_timeout: Callable[[], float]) -> can.CanError | None:
        """The one way out for the node's frames: after their epoch and key are on the disk."""
        frames = self.node.take_frames()
        self._state.save(self.node.store)
        for sent, frame in enumerate(frames):
            try:
                self._bus.send(message_of(frame), next_timeout())
            except can.CanError as error:
                # As when no other node is there yet. The counters are spent, and syncs repeat.
                self._mailbox.drop("send-failed", len(frames) - sent)
                return error
        return None

    def is_reserved(self, can_id: int, extended: bool) -> bool:
        is_control = is_control_id(can_id, extended, self._control_prefix)
        return is_control or (can_id, extended) in self._secured
