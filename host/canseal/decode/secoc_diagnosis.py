"""The SecOC profile under which a stream's frames verify, where the given settings fail."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from canseal.decode import trials
from canseal.decode.decoder import Decoder
from canseal.decode.follower import Follower
from canseal.decode.frames import Kind, SeenFrame
from canseal.decode.keyring import Keyring
from canseal.decode.terms import OptionTerms, Terms
from canseal.decode.toyota import SYNC_ID, ToyotaFollower
from canseal.errors import CanSealError
from canseal.model.identifiers import id_text
from canseal.model.secoc import PROFILES, TOYOTA, SecOc
from canseal.model.spec import USUAL, Spec

_TOYOTA_PADDING_BITS = 2  # its value is often written as the MAC's input has it


def profile_that_fits(follower: Follower, decoder: Decoder) -> str | None:
    """As the settings to give. Two frames must verify, if there are two."""
    frames = trials.own_frames(follower.spec, decoder.excerpt)
    if follower.spec.secoc is None or not frames:
        return None
    for profile, spec, first in _candidates(follower, follower.spec.secoc, frames[0]):
        with suppress(CanSealError):  # a first value that this profile has no room for
            if _verified(follower, spec, first, decoder.excerpt) >= min(2, len(frames)):
                return _advice(follower, profile, spec, first, decoder.terms)
    return None


def toyota_cause(follower: Follower) -> str:
    """The rest of the sentence that says that no frame verifies."""
    sync = f"sync on {id_text(SYNC_ID, extended=False)}"
    if follower.good_syncs and follower.statuses["bad-tag"]:
        return f", although a {sync} does: it has another key or data identifier, or is not SecOC"
    if follower.good_syncs:
        return f", although a {sync} does: no sound frame of the stream follows it"
    if follower.bad_syncs:
        return f", nor does any {sync}: the key is wrong"
    if follower.first is None:
        return f": there is no {sync}, so record that too, or give the first value with --counter"
    return f": the key or --counter is wrong, and there is no {sync}"


def _candidates(
    follower: Follower, given: SecOc, frame: SeenFrame
) -> Iterator[tuple[str, Spec, int | None]]:
    known = follower.first_synced if follower.first is None else follower.first
    for profile, usual in PROFILES.items():
        counts = usual.freshness_bits != 0
        firsts = [known if counts else 0]
        if profile == TOYOTA and known is not None:
            firsts = [known, known >> _TOYOTA_PADDING_BITS, None]
        for bits in dict.fromkeys((given.freshness_bits if counts else 0, usual.freshness_bits)):
            with suppress(CanSealError):  # the profile or the frame rules these settings out
                secoc = SecOc.of_profile(
                    profile, given.data_id, accept_replays=not counts, freshness_bits=bits
                )
                # Padding hides the length of a CAN FD frame's payload.
                fd = follower.spec.fd
                length = follower.spec.length if fd else len(frame.data) - secoc.trailer_bytes
                spec = replace(follower.spec, secoc=secoc, length=length, tag_bytes=USUAL)
                yield from ((profile, spec, first) for first in firsts)


def _verified(given: Follower, spec: Spec, first: int | None, traffic: Sequence[SeenFrame]) -> int:
    kind = ToyotaFollower if spec.secoc and spec.secoc.is_toyota else Follower
    trial = kind(given.name, Keyring(given.key), spec, first, attempts=1)
    for frame in traffic:
        if (frame.can_id, frame.extended) == (spec.can_id, spec.extended):
            trial.take_frame(frame)
        elif (frame.can_id, frame.extended, frame.kind) == (SYNC_ID, False, Kind.DATA):
            trial.take_plain_sync(frame)
    return trial.statuses["ok"]


def _advice(follower: Follower, profile: str, spec: Spec, first: int | None, terms: Terms) -> str:
    secoc = spec.secoc
    assert secoc is not None
    settings: dict[str, str | bool] = {"profile": profile, "data_id": f"{secoc.data_id:#x}"}
    if spec.counter_bits != PROFILES[profile].freshness_bits:
        settings["freshness_bits"] = str(spec.counter_bits)
    if not spec.counter_bits:
        settings["accept_replays"] = True
    elif follower.first is not None and first is not None:
        settings["counter"] = f"{first:#x}"
    if spec.length != follower.spec.length or spec.fd:
        settings["length"] = str(spec.length)
    if isinstance(terms, OptionTerms):
        return terms.values(settings)
    if profile == TOYOTA:
        options = OptionTerms().values(settings)
        return f"{options}, which no network file has: give --id and the key in place of --network"
    counter = settings.pop("counter", None)
    with_counter = f", with --counter {counter}" if counter else ""
    return f"{terms.values(settings)} and no other SecOC field{with_counter}"
