"""The likely cause where a stream fails for its seal, CAN FD or a whole message's settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from canseal.decode import trials
from canseal.decode.decoder import Decoder
from canseal.decode.follower import Follower
from canseal.decode.frames import SeenFrame
from canseal.decode.terms import Terms
from canseal.model.identifiers import id_text
from canseal.model.spec import Layout, Spec

_MOST_SEAL_IDS = 3


def layout_cause(follower: Follower, decoder: Decoder) -> str | None:
    """What a tag proves comes first, and then what the frames only suggest."""
    spec, terms = follower.spec, decoder.terms
    if spec.secoc:
        return _frame_kind(follower, terms)
    frames = trials.own_frames(spec, decoder.excerpt)
    seal_ids = _seal_ids(follower, decoder)
    others = list(_other_settings(follower, frames, seal_ids))
    synced = None if follower.good_syncs else trials.synced(follower, others)
    by_sync, counter = synced or (None, follower.first_synced)
    first = counter if follower.first is None else follower.first
    for other in others:
        if first is not None and trials.opens(follower.key, other, first, decoder.excerpt):
            return f"its frames verify with {_settings(other)}: {_change(other, spec, terms)}"
    if by_sync is None:
        return _frame_kind(follower, terms) or _missing_seals(follower, frames, seal_ids, terms)
    shown = f"its syncs show that it has {_settings(by_sync)}"
    if by_sync.seal_id is None or by_sync.can_id != spec.can_id:
        return f"{shown}: {_change(by_sync, spec, terms)}"
    if not seal_ids and spec.seal_id is None:
        return f"{shown}, but no frames like seals follow its bodies: see {terms.names('seal_id')}"
    rivals = f"; the seals may also be on {_either(seal_ids[1:], spec)}" if seal_ids[1:] else ""
    return f"{shown}: {_change(by_sync, spec, terms)}{rivals}"


def _seal_ids(follower: Follower, decoder: Decoder) -> list[int]:
    """The likeliest first. One that was given is trusted if its frames look like seals."""
    spec = follower.spec
    taken = {
        can_id
        for each in decoder.followers
        for can_id in each.spec.identifiers
        if each is not follower and each.spec.extended == spec.extended
    }
    found = [each for each in trials.seal_candidates(spec, decoder.excerpt) if each not in taken]
    return sorted(found, key=lambda each: each != spec.seal_id)[:_MOST_SEAL_IDS]


def _other_settings(
    follower: Follower, frames: Sequence[SeenFrame], seal_ids: Sequence[int]
) -> Iterator[Spec]:
    spec = follower.spec
    if spec.is_whole:
        yield from trials.compact_settings(follower)
    elif not _may_be_whole(follower, frames, seal_ids):
        return  # which spares the wait for another build of the library
    # No sync covers the seal's identifier, so any stands in for one that is not known.
    stand_in = spec.can_id ^ 1 if spec.seal_id is None else spec.seal_id
    yield from trials.whole_settings(follower, frames, list(dict.fromkeys([*seal_ids, stand_in])))
    if spec.seal_id is not None:
        swapped = replace(spec, can_id=spec.seal_id, seal_id=spec.can_id)
        yield from trials.with_each_length(follower.key, swapped)


def _may_be_whole(follower: Follower, frames: Sequence[SeenFrame], seal_ids: Sequence[int]) -> bool:
    if seal_ids or follower.statuses["fd-frame"]:
        return not follower.good_syncs
    return bool(follower.refused) and not trials.may_be_compact(frames)


def _settings(spec: Spec) -> str:
    layout = {
        Layout.COMPACT: f"the compact layout with a tag of {spec.tag_bytes} bytes",
        Layout.DETACHED: f"a detached seal{' on CAN FD' * spec.fd}",
        Layout.INLINE: f"CAN FD frames with a tag of {spec.tag_bytes} bytes",
    }[spec.layout]
    return f"{layout}, mode {spec.mode} and length {spec.length}"


def _change(right: Spec, given: Spec, terms: Terms) -> str:
    """What turns the one into the other."""
    use: dict[str, str | bool] = {}
    drop = []
    if right.can_id != given.can_id:
        use["id"] = str(right)
    if right.seal_id is not None and right.seal_id != given.seal_id:
        use["seal_id"] = id_text(right.seal_id, right.extended)
    elif right.seal_id != given.seal_id:
        drop.append("seal_id")
    if right.fd and not given.fd:
        use["fd"] = True
    elif right.fd != given.fd:
        drop.append("fd")
    if right.mode != given.mode:
        use["mode"] = right.mode
    if right.seal_id is None and (right.tag_bytes, right.layout) != (given.tag_bytes, given.layout):
        use["tag_bytes"] = str(right.tag_bytes)
    use["length"] = str(right.length)
    return terms.change(use, drop)


def _frame_kind(follower: Follower, terms: Terms) -> str | None:
    statuses = follower.statuses
    if 2 * statuses["fd-frame"] > statuses.total():
        return f"its frames are CAN FD's, so {terms.turn_on('fd')}"
    return None


def _missing_seals(
    follower: Follower, frames: Sequence[SeenFrame], seal_ids: Sequence[int], terms: Terms
) -> str | None:
    spec, statuses = follower.spec, follower.statuses
    setting = terms.names("seal_id")
    if seal_ids and spec.seal_id not in seal_ids:
        if spec.seal_id is None and (follower.good_syncs or trials.may_be_compact(frames)):
            return None
        return f"frames like seals follow its own on {_either(seal_ids, spec)}: see {setting}"
    if spec.seal_id is None:
        return None
    seal = id_text(spec.seal_id, spec.extended)
    if statuses["unsealed"] + statuses["cut-off"] == statuses.total():
        return f"there is no seal on {seal}: {setting} is wrong, or the sender is not upgraded yet"
    if frames:
        return None
    return f"there are frames on {seal}, but no body on {spec}: see {terms.names('id')}"


def _either(can_ids: Sequence[int], spec: Spec) -> str:
    return " or ".join(id_text(each, spec.extended) for each in can_ids)
