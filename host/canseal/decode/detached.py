"""Pairs the bodies of a stream with its detached seals."""

from collections import Counter

from canseal.decode.follower import STATUS_OF_KIND, Body, Follower, Verdict
from canseal.decode.frames import SeenFrame
from canseal.decode.keyring import Keyring
from canseal.decode.toyota import ToyotaFollower
from canseal.model.protocol import FRAME_BYTES
from canseal.model.spec import Spec

# A seal comes long before this, so a body that has waited longer was not cut off by the log's end.
_SEAL_SECONDS = 1.0
_UNSEALED, _CUT_OFF, _REFUSED = Verdict("unsealed"), Verdict("cut-off"), Verdict("body-refused")


class DetachedFollower(Follower):
    """Keeps the latest body, and hands it to an Opener only together with its seal.

    So a sync may replace the Opener between the two, and a body with no seal costs no cipher run.
    """

    def __init__(
        self,
        name: str,
        ring: Keyring,
        spec: Spec,
        first: int | None = None,
        any_channel: bool = False,
    ) -> None:
        super().__init__(name, ring, spec, first, any_channel)
        self._frames_of_size = Counter(size for _, size in spec.wire[:-1])
        self._body_frames = spec.frames - 1
        self._waiting: list[Body] = []
        self._refused_until = 0  # the line of the last seal that has failed

    def take_frame(self, frame: SeenFrame) -> Verdict | Body:
        is_seal = frame.can_id != self.spec.can_id
        if flaw := self._flaw(frame, is_seal):
            verdict = Verdict(flaw)
        elif is_seal:
            verdict = self._take_seal(frame)
        else:
            return self._keep(frame)
        self.statuses[verdict.status] += 1
        return verdict

    def end_recording(self, seconds: float) -> None:
        while self._waiting:
            body = self._waiting.pop()
            seen = body.frame.seconds
            is_overdue = seen is not None and seconds - seen > _SEAL_SECONDS
            self._give_up(body, _UNSEALED if is_overdue else _CUT_OFF)

    def _flaw(self, frame: SeenFrame, is_seal: bool) -> str | None:
        """Such a frame leaves the kept body as it is."""
        if frame.kind not in self._kinds:
            return STATUS_OF_KIND[frame.kind]
        size = len(frame.data)
        if size != frame.dlc or not (
            size == FRAME_BYTES if is_seal else size in self._frames_of_size
        ):
            return "wrong-length"
        return "bad-padding" if not is_seal and any(frame.data[self.spec.length :]) else None

    def _keep(self, frame: SeenFrame) -> Body:
        """As in the library, a frame pushes out the oldest of its own size."""
        if self._waiting:
            alike = [body for body in self._waiting if body.frame.dlc == frame.dlc]
            if len(alike) == self._frames_of_size[frame.dlc]:
                self._waiting.remove(alike[0])
                self._give_up(alike[0], _UNSEALED)
        self._waiting.append(body := Body(frame))
        return body

    def _take_seal(self, seal: SeenFrame) -> Verdict:
        """A body outlives a false seal, since its own may still come."""
        is_complete = len(self._waiting) == self._body_frames
        verdict = self._judge(seal, [body.frame for body in self._waiting] if is_complete else ())
        if verdict.status not in ("ok", "rewound", "not-synced"):
            self._refused_until = seal.line
            return verdict
        of_body = Verdict("body-ok", verdict.counter) if verdict.payload else verdict
        while self._waiting:
            self._settle(self._waiting.pop(), of_body)
        return verdict

    def _give_up(self, body: Body, without_seal: Verdict) -> None:
        self._settle(body, _REFUSED if body.frame.line < self._refused_until else without_seal)

    def _settle(self, body: Body, verdict: Verdict) -> None:
        body.verdict = verdict
        self.statuses[verdict.status] += 1


def follow(
    name: str, ring: Keyring, spec: Spec, first: int | None, any_channel: bool, attempts: int
) -> Follower:
    """The follower for the stream's layout."""
    if spec.secoc and spec.secoc.is_toyota:
        return ToyotaFollower(name, ring, spec, first, attempts)
    if spec.seal_id is None:
        return Follower(name, ring, spec, first, any_channel, attempts)
    return DetachedFollower(name, ring, spec, first, any_channel)
