"""The likely cause where none of a stream's frames verifies."""

from collections.abc import Iterator
from pathlib import Path

from canseal.common.text import counted, named
from canseal.decode import trials
from canseal.decode.decoder import Decoder
from canseal.decode.follower import Follower
from canseal.decode.layout_diagnosis import layout_cause
from canseal.decode.secoc_diagnosis import profile_that_fits, toyota_cause
from canseal.decode.summary import channels, stale_syncs, title
from canseal.decode.terms import Terms
from canseal.model.identifiers import first_control_id, id_text
from canseal.model.protocol import (
    DEFAULT_TAG_BYTES,
    SECOC_CIPHER,
)
from canseal.model.spec import SecOc, Spec

_MAX_LISTED_IDS = 8


def failure(follower: Follower, decoder: Decoder) -> str:
    spec, statuses, terms = follower.spec, follower.statuses, decoder.terms
    elsewhere = decoder.buses_of(follower) - {decoder.secured_bus}
    if not statuses and elsewhere and decoder.secured_bus is not None:
        return f"{title(follower)} is only on {channels(elsewhere)}: see --log-channel"
    if not statuses:
        return f"there is no frame on {title(follower)}{_other_ids(follower, decoder)}"
    start = f"no frame on {title(follower)} verifies"
    if follower.keys.stale_syncs and not follower.good_syncs:
        return f"{start}: {stale_syncs(follower)}"
    if path := _key_file_that_fits(follower, decoder):
        return (
            f"{start}: its syncs verify under {path}, so its sender ran a header from before the "
            "stream changed its key file: upload the sketches of its nodes with new headers"
        )
    if settings := _settings_that_fit(follower, terms):
        return f"{start}: its syncs show that it has {settings}"
    if options := profile_that_fits(follower, decoder):
        return f"{start} under these SecOC settings, but some do under {options}"
    if cause := layout_cause(follower, decoder):
        return f"{start}: {cause}"
    if statuses["wrong-length"] > statuses["bad-tag"]:
        tag = f"a tag of {spec.tag_bytes}" if spec.seal_id is None else "a detached seal"
        if spec.secoc:
            tag = f"{spec.secoc.sent_freshness_bits} bits of freshness and {spec.tag_bits} of MAC"
        return (
            f"{start}: the frames do not have the DLC of a message of "
            f"{counted(spec.length, 'byte')} with {tag}"
        )
    if spec.secoc and spec.secoc.is_toyota:
        return f"{start}{toyota_cause(follower)}"
    if not spec.counter_bits:
        return f"{start}: the key, the data identifier or the MAC's bits are wrong"
    if follower.good_syncs:
        return f"{start}, although a sync does: {_unchecked_by_syncs(follower, terms)}"
    wrong = f"the key, the cipher ({follower.key.cipher.name})"
    if follower.bad_syncs or (follower.refused and spec.control_channel is None):
        unless = "" if follower.bad_syncs else ", unless the syncs are all other streams'"
        return f"{start}, nor does any sync: {wrong} or both are wrong{unless}"
    if follower.first is not None and spec.secoc:
        return (
            f"{start}: the key, {_secoc_settings(spec.secoc)} or --counter is wrong; --counter "
            f"must be at most {spec.secoc.window * follower.attempts - 1:,} below the first "
            "frame's value (see --attempts)"
        )
    if follower.first is not None:
        settings = f"the mode ({spec.mode})"
        if spec.seal_id is None:
            settings += f", the tag's length ({spec.tag_bytes})"
        secoc = _perhaps_secoc(follower, terms)
        return f"{start}: {wrong}, {settings} or --counter is wrong{secoc}"
    by_hand = "give its first counter with --id and --counter FIRST"
    if not spec.suits_node:
        return f"{start}: with so few bits of freshness it has no syncs, so {by_hand}"
    return (
        f"{start}: there is no sync for it, so {by_hand}, "
        f"or{', if a CanSeal node sends it,' if spec.secoc else ''} record for a second or more "
        f"with the control identifiers ({first_control_id(decoder.control_prefix):#010x} and up)"
    )


def _unchecked_by_syncs(follower: Follower, terms: Terms) -> str:
    """A sync is the same whether or not its stream is SecOC, and whatever SecOC's settings."""
    if not follower.statuses["bad-tag"]:
        return "no sound frame of the stream follows it"
    if follower.spec.secoc:
        return f"{_secoc_settings(follower.spec.secoc)} or the profile is wrong"
    return f"no sound frame of the stream follows it{_perhaps_secoc(follower, terms)}"


def _secoc_settings(secoc: SecOc) -> str:
    return f"the data identifier ({secoc.data_id:#x}), the freshness bits ({secoc.freshness_bits})"


def _perhaps_secoc(follower: Follower, terms: Terms) -> str:
    spec = follower.spec
    looks_alike = spec.tag_bytes == DEFAULT_TAG_BYTES and spec.frames == 1
    alike = looks_alike and follower.key.cipher.name == SECOC_CIPHER
    return f"; if the stream is SecOC, see {terms.names('profile')}" if alike else ""


def _key_file_that_fits(follower: Follower, decoder: Decoder) -> Path | None:
    for ring in dict.fromkeys(each.keys.ring for each in decoder.followers):
        is_alike = ring is not follower.keys.ring and ring.settled.key.cipher == follower.key.cipher
        if is_alike and trials.synced(follower, [follower.spec], ring):
            return ring.path
    return None


def _settings_that_fit(follower: Follower, terms: Terms) -> str | None:
    """A sync's tag covers the mode and both lengths, and there are few enough to try."""
    if follower.spec.is_whole or not (found := trials.synced(follower, _other_settings(follower))):
        return None
    spec, _ = found
    if spec.tag_bytes == follower.spec.tag_bytes:
        return f"mode {spec.mode} and length {spec.length} ({terms.names('mode', 'length')})"
    tag = f"a tag of {spec.tag_bytes} bytes ({terms.names('mode', 'length', 'tag_bytes')})"
    return f"mode {spec.mode}, length {spec.length} and {tag}"


def _other_settings(follower: Follower) -> Iterator[Spec]:
    if follower.spec.secoc:
        return trials.with_each_length(follower.key, follower.spec)
    return trials.compact_settings(follower)


def _other_ids(follower: Follower, decoder: Decoder) -> str:
    spec = follower.spec
    if (spec.can_id, not spec.extended) in decoder.other_ids:
        other = "a standard" if spec.extended else "an extended"
        see = decoder.terms.names("extended")
        return f", but there are frames with that number as {other} identifier: see {see}"
    names = [id_text(*each) for each in sorted(decoder.other_ids)]
    others = f"; there are frames on {named(names, _MAX_LISTED_IDS)}" if names else ""
    # An adapter that was not opened for CAN FD may pass on only the classic syncs.
    if not spec.fd and (follower.bad_syncs or follower.good_syncs):
        see = decoder.terms.names("fd")
        return f"{others}; it has syncs, so if its frames are CAN FD's, see {see}"
    return others
