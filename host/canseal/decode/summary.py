"""What a run has found, and the likely cause where nothing verifies."""

from dataclasses import replace
from itertools import islice, product

from canseal.decode.decoder import Decoder
from canseal.decode.follower import Follower
from canseal.logs.text import counted
from canseal.native.spec import MESSAGE_BYTES, MODES, id_text, modes_of

_MAX_LISTED_IDS = 8
_MAX_TRIED_CHANNELS = 32
_STATUSES_OF_OLD_FRAMES = ("rewound", "duplicate", "replay", "bad-tag")


def title(follower: Follower) -> str:
    name = str(follower.spec)
    return name if follower.name == name else f"{follower.name} ({name})"


def totals(follower: Follower) -> str:
    statuses = follower.statuses
    parts = [f"{statuses['ok']:,} ok"]
    parts += [f"{count:,} {status}" for status, count in sorted(statuses.items()) if status != "ok"]
    events = [f"{follower.lost:,} lost", counted(follower.resets, "reset")]
    for count, noun in ((follower.restarts, "restart"), (follower.bad_syncs, "bad sync")):
        if count:
            events.append(counted(count, noun))
    frames = counted(statuses.total(), "frame")
    return f"{title(follower)}: {frames}: {', '.join(parts)}; {', '.join(events)}"


def restart(follower: Follower, line: int) -> str:
    return (
        f"{title(follower)}: the counter restarts after line {line}, where the time goes back; "
        "unless another recording begins there, the `ok` messages that follow are replays"
    )


def remarks(follower: Follower, decoder: Decoder) -> list[str]:
    """For a stream that has verified frames."""
    found = []
    if count := follower.statuses["rewound"]:
        found.append(
            f"{counted(count, 'frame')} verified under counters that had already passed: "
            "a replay, or a sender that lost its epochs and repeats nonces"
        )
    rejected = any(follower.statuses[status] for status in _STATUSES_OF_OLD_FRAMES)
    if rejected and decoder.time_went_back and not decoder.on_restart:
        found.append("the log's time goes back: if it is several recordings, see --joined")
    if count := follower.statuses["not-synced"]:
        found.append(
            f"{counted(count, 'frame')} came before the first sync; --counter FIRST opens those"
        )
    return [f"{title(follower)}: {text}" for text in found]


def failure(follower: Follower, decoder: Decoder) -> str:
    """For a stream with no verified frame."""
    spec, statuses = follower.spec, follower.statuses
    if not statuses:
        return f"there is no frame on {title(follower)}{_other_ids(follower, decoder)}"
    start = f"no frame on {title(follower)} verifies"
    if settings := _settings_that_fit(follower):
        return f"{start}: its syncs show that it has {settings}"
    if statuses["wrong-length"] > statuses["bad-tag"]:
        return f"{start}: the frames do not have the DLC of a message of {spec.length} bytes"
    if follower.good_syncs:
        return f"{start}, although a sync does: no sound frame of the stream follows it"
    wrong = f"the key, the cipher ({follower.key.cipher.name})"
    if follower.bad_syncs or (follower.refused and spec.control_channel is None):
        unless = "" if follower.bad_syncs else ", unless the syncs are all other streams'"
        return f"{start}, nor does any sync: {wrong} or both are wrong{unless}"
    if follower.first is not None:
        return f"{start}: {wrong}, the mode ({spec.mode}) or --counter is wrong"
    return (
        f"{start}: there is no sync for it, so give its first counter with --id and --counter "
        "FIRST, or record for a second or more with the control identifiers "
        f"({decoder.control_prefix << 21:#010x} and up)"
    )


def _settings_that_fit(follower: Follower) -> str | None:
    """A sync's tag covers the mode and the length, and there are few enough to try."""
    refused = follower.refused
    own = refused.get(follower.spec.control_channel or 0)
    for sync in (*filter(None, [own]), *islice(refused.values(), _MAX_TRIED_CHANNELS)):
        for mode, length in product(MODES, range(1, MESSAGE_BYTES + 1)):
            spec = replace(follower.spec, mode=mode, length=length)
            if mode in modes_of(follower.key.cipher) and follower.verifier.verifies(sync, spec):
                return f"mode {mode} and length {length}"
    return None


def _other_ids(follower: Follower, decoder: Decoder) -> str:
    spec = follower.spec
    if (spec.can_id, not spec.extended) in decoder.other_ids:
        other = "a standard" if spec.extended else "an extended"
        return f", but there are frames with that number as {other} identifier: see --extended"
    names = [f"0x{id_text(*each)}" for each in sorted(decoder.other_ids)]
    more = ", ..." if len(names) > _MAX_LISTED_IDS else ""
    return f"; there are frames on {', '.join(names[:_MAX_LISTED_IDS])}{more}" if names else ""
