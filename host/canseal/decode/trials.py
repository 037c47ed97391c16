"""Finds a stream's settings by trying those that its frames allow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import Any

from canseal.decode.follower import Follower
from canseal.decode.frames import Kind, SeenFrame
from canseal.decode.keyring import Keyring
from canseal.engine import streams
from canseal.errors import SettingError
from canseal.model.protocol import (
    FRAME_BYTES,
    INLINE_TAG_LENGTHS,
    TAG_LENGTHS,
    WHOLE_MESSAGE_BYTES,
)
from canseal.model.spec import USUAL, Key, Spec

_MAX_TRIED_CHANNELS = 32
_MAX_TRIED_GENERATIONS = 8


def with_each_length(key: Key, spec: Spec, **settings: Any) -> Iterator[Spec]:
    """None if the layout or the cipher rules the settings out."""
    with suppress(SettingError):
        for length in range(1, WHOLE_MESSAGE_BYTES + 1):
            other = replace(spec, length=length, **settings)
            other.check_cipher(key.cipher)
            yield other


def body_sizes(spec: Spec) -> tuple[int, ...]:
    """Of a message's frames on the stream's own identifier."""
    return tuple(size for can_id, size in spec.wire if can_id == spec.can_id)


def own_frames(spec: Spec, traffic: Iterable[SeenFrame]) -> list[SeenFrame]:
    return [each for each in traffic if _is_data_of(spec, each) and each.can_id == spec.can_id]


def compact_settings(follower: Follower) -> Iterator[Spec]:
    for mode, tag_bytes in product(follower.key.cipher.modes, TAG_LENGTHS):
        settings = {"mode": mode, "tag_bytes": tag_bytes, "seal_id": None, "fd": False}
        yield from with_each_length(follower.key, follower.spec, **settings)


def whole_settings(
    follower: Follower, frames: Sequence[SeenFrame], seal_ids: Sequence[int]
) -> Iterator[Spec]:
    """Those whose messages have the sizes of these frames."""
    sizes = {len(frame.data) for frame in frames}
    fd = 2 * sum(frame.kind is Kind.FD for frame in frames) > len(frames)
    layouts: list[dict[str, Any]] = [
        *({"seal_id": seal_id, "tag_bytes": USUAL, "fd": fd} for seal_id in seal_ids),
        *({"seal_id": None, "tag_bytes": size, "fd": True} for size in INLINE_TAG_LENGTHS),
    ]
    for layout, mode in product(layouts, follower.key.cipher.modes):
        for spec in with_each_length(follower.key, follower.spec, mode=mode, **layout):
            if sizes.issuperset(body_sizes(spec)):
                yield spec


def synced(
    follower: Follower, specs: Iterable[Spec], ring: Keyring | None = None
) -> tuple[Spec, int] | None:
    """The first under which a sync that the follower refused verifies, and its counter."""
    refused = follower.refused
    own = refused.get(follower.spec.control_channel or 0)
    syncs = dict.fromkeys((*filter(None, [own]), *islice(refused.values(), _MAX_TRIED_CHANNELS)))
    generations = (ring or follower.keys.ring).usable[:_MAX_TRIED_GENERATIONS]
    for generation, sync, spec in product(generations, syncs, specs):
        if generation.verifier.verifies(sync, spec):
            return spec, sync.counter
    return None


def opens(key: Key, spec: Spec, first: int, traffic: Iterable[SeenFrame]) -> bool:
    """Whether a message verifies, from the counter `first` on."""
    opener = streams.Opener(key, spec, first - first % spec.counters)
    return any(
        opener.open(each.data, each.dlc, can_id=each.can_id)[0] == "ok"
        for each in traffic
        if each.can_id in spec.identifiers and _is_data_of(spec, each)
    )


def seal_candidates(spec: Spec, traffic: Iterable[SeenFrame]) -> list[int]:
    """Identifiers whose frames follow the stream's, and end in a byte that counts up.

    The likeliest is first: it does so most often, and then most closely. No tag covers a seal's
    identifier, so this can also be another stream that keeps step.
    """
    last_bytes: defaultdict[int, list[int]] = defaultdict(list)
    distances: Counter[int] = Counter()
    since_body: set[int] | None = None
    for frame in traffic:
        if not _is_data_of(spec, frame):
            continue
        if frame.can_id == spec.can_id:
            since_body = set()
        elif since_body is not None and frame.can_id not in since_body:
            since_body.add(frame.can_id)
            if len(frame.data) == FRAME_BYTES:
                last_bytes[frame.can_id].append(frame.data[-1])
                distances[frame.can_id] += len(since_body)
    steps = {can_id: _steps(values) for can_id, values in last_bytes.items()}
    counting = [each for each, values in last_bytes.items() if 2 * steps[each] >= len(values) - 1]
    return sorted(counting, key=lambda each: (-steps[each], distances[each]))


def may_be_compact(frames: Sequence[SeenFrame]) -> bool:
    """Whether they are classic frames whose last byte counts up."""
    last_bytes = [frame.data[-1] for frame in frames if frame.data and frame.kind is Kind.DATA]
    return 2 * _steps(last_bytes) >= len(frames) - 1


def _steps(values: Sequence[int]) -> int:
    return sum((after - before) % 256 == 1 for before, after in pairwise(values))


def _is_data_of(spec: Spec, frame: SeenFrame) -> bool:
    """Whether it is a data frame with the stream's type of identifier."""
    return frame.extended == spec.extended and frame.kind in (Kind.DATA, Kind.FD)
