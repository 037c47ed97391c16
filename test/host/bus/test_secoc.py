"""SecOC under the application's freshness values, against cantools' packing of it."""

import random
import subprocess
import sys

import can
import pytest
from cantools.autosar import apply_authenticator, verify_authenticator
from cantools.database.can import Message
from cantools.database.can.formats.arxml import AutosarMessageSpecifics, AutosarSecOCProperties

from canseal.bus import RejectedFrameError, SecOcStream
from canseal.errors import CanSealError
from support import secoc_model
from support.algorithms.independent_macs import TAGS
from support.frame_model import TEST_KEY
from support.tool import ROOT
from support.traffic import CMAC, write_key


def frame(data, can_id=0x123, **more):
    return can.Message(arbitration_id=can_id, data=data, **{"is_extended_id": False, **more})


def rejection(open_frame, *arguments):
    with pytest.raises(RejectedFrameError) as caught:
        open_frame(*arguments)
    return caught.value.status


def described(length, data_id, bits):
    """Profile 1, as cantools would have read it from an ARXML file."""
    specifics = AutosarMessageSpecifics()
    specifics._secoc = AutosarSecOCProperties(None, None, length, data_id, 24, bits, 8)
    return Message(0x123, "Secured", length + 4, [], autosar_specifics=specifics)


@pytest.mark.parametrize("length", range(1, 5))
def test_cantools_and_the_library_accept_each_others_frames(length):
    rng = random.Random(length)
    for bits in range(8, 65):
        for data_id in (0, 0xFFFF, rng.randrange(1 << 16)):
            key, payload = rng.randbytes(16), rng.randbytes(length)
            stream = SecOcStream(key, 0x123, data_id, length=length, freshness_bits=bits)
            peer = (
                described(length, data_id, bits),
                lambda _, covered, __, key=key: TAGS[CMAC](key, covered),
            )
            for value in (0, (1 << bits) - 1, rng.getrandbits(bits)):
                ours = bytes(stream.seal(payload, value).data)
                theirs = frame(apply_authenticator(payload + bytes(4), *peer, value))
                assert verify_authenticator(ours, *peer, value)
                assert stream.open(theirs, value) == payload
                assert stream.receiver(max(0, value - 255)).open(theirs) == payload
                other = value ^ 1 << bits - 1
                assert not verify_authenticator(ours, *peer, other)
                assert rejection(stream.open, theirs, other) == "bad-tag"


def test_every_length_of_the_trailer_gives_the_models_frames():
    rng = random.Random(0)
    for sent, mac in [*((n, 24 + n) for n in range(65)), *((n % 9, n) for n in range(24, 129))]:
        whole, trailer = rng.randint(max(8, sent), 64), (sent + mac + 7) // 8
        fd = trailer > 7 or rng.random() < 0.3
        longest = (64 if fd else 8) - trailer
        key, payload = (
            rng.randbytes(16),
            rng.randbytes(rng.choice([longest, rng.randint(1, longest)])),
        )
        bits = {"freshness_bits": whole, "sent_freshness_bits": sent, "mac_bits": mac}
        stream = SecOcStream(key, 0x123, 0xABCD, length=len(payload), fd=fd, **bits)
        for value in (0, (1 << whole) - 1, rng.getrandbits(whole)):
            data = secoc_model.seal(key, 0xABCD, payload, value, (whole, sent, mac))
            ours, theirs = stream.seal(payload, value), frame(data, is_fd=fd)
            assert (ours.data, ours.is_fd) == (data, fd)
            receiver = stream.receiver(max(0, value - (1 << sent) + 1))
            assert stream.open(theirs, value) == receiver.open(theirs) == payload
            assert receiver.next_freshness == value + 1
            assert rejection(receiver.open, theirs) == "duplicate"
            if value >> sent:
                assert rejection(stream.receiver(value - (1 << sent)).open, theirs) == "bad-tag"
                assert stream.receiver(value - (1 << sent), attempts=2).open(theirs) == payload


def test_all_of_a_pdu_is_verified_and_none_of_the_padding():
    stream = SecOcStream(TEST_KEY, 0x123, 1, length=9, profile="secoc-3", mac_bits=57, fd=True)
    data = bytes(stream.seal(b"123456789", 5).data)
    for bit in range(8 * 20):
        changed = frame((int.from_bytes(data) ^ 1 << bit).to_bytes(20), is_fd=True)
        if bit < 8 * 3:
            assert stream.open(changed, 5) == b"123456789"
        else:
            assert rejection(stream.open, changed, 5) == "bad-tag"
    assert rejection(stream.open, frame(data[:8]), 5) == "classic-frame"


def test_profile_2_needs_consent():
    for consent in (False, "no"):
        with pytest.raises(CanSealError, match="accept_replays"):
            SecOcStream(TEST_KEY, 0x123, 1, profile="secoc-2", accept_replays=consent)
    stream = SecOcStream(TEST_KEY, 0x123, 1, length=5, profile="secoc-2", accept_replays=True)
    sealed, receiver = stream.seal(b"Tests", 0), stream.receiver(0)
    assert sealed.data == secoc_model.seal(TEST_KEY, 1, b"Tests", 0, (0, 0, 24))
    assert receiver.open(sealed) == receiver.open(sealed) == b"Tests"


def test_the_manuals_example_runs(tmp_path):
    write_key(tmp_path / "secoc.key", CMAC)
    page = (ROOT / "docs" / "reference" / "python.md").read_text()
    (code,) = (
        block for block in page.split("```") if "SecOcStream(" in block and "import" in block
    )
    command = [sys.executable, "-c", code.removeprefix("python")]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=600)
    assert printed.split() == ["54657374015d32b0", "b'Test'", "b'Test'", "duplicate"]


def test_a_receiver_moves_only_with_a_verified_frame():
    stream = SecOcStream(TEST_KEY, 0x123, 1)
    receiver = stream.receiver(first=1000, attempts=2)
    assert receiver.open(stream.seal(b"1511", 1511)) == b"1511"
    statuses = [rejection(receiver.open, stream.seal(b"1511", n)) for n in (1511, 1510, 2024)]
    assert statuses == ["duplicate", "bad-tag", "bad-tag"]
    assert receiver.next_freshness == 1512


def test_every_bit_and_every_other_kind_of_frame_is_rejected():
    stream = SecOcStream(TEST_KEY, 0x123, 1)
    data = bytes(stream.seal(b"Test", 5).data)
    cases = [
        (frame(data, 0x124), "wrong-id"),
        (frame(data, is_extended_id=True), "wrong-id"),
        (frame(data, is_fd=True), "fd-frame"),
        (frame(data, is_error_frame=True), "error-frame"),
        (frame(None, is_remote_frame=True, dlc=8), "remote-frame"),
        (frame(data[:7]), "wrong-length"),
        (frame(data[:2], dlc=8), "wrong-length"),
        (frame(data, dlc=264), "wrong-length"),
        (frame(data + b"!"), "wrong-length"),
        (frame(SecOcStream(TEST_KEY, 0x123, 2).seal(b"Test", 5).data), "bad-tag"),
        *((frame((int.from_bytes(data) ^ 1 << n).to_bytes(8)), "bad-tag") for n in range(64)),
    ]
    receiver = stream.receiver(5)
    for message, status in cases:
        assert rejection(stream.open, message, 5) == rejection(receiver.open, message) == status
    assert receiver.open(frame(data)) == b"Test"


def test_bad_arguments_are_named(tmp_path):
    stream = SecOcStream(TEST_KEY, 0x123, 1, freshness_bits=16)
    for call, cause in (
        (lambda: SecOcStream(bytes(15), 0x123, 1), "16 bytes, not 15"),
        (lambda: SecOcStream(write_key(tmp_path / "key"), 0x123, 1), "not for aes-128-cmac"),
        (lambda: SecOcStream(TEST_KEY, 0x800, 1), "11 bits"),
        (lambda: SecOcStream(TEST_KEY, 0x123, -1), "data identifier"),
        (lambda: stream.seal(b"Tes", 0), "4 bytes, not 3"),
        (lambda: stream.seal(b"Test", 1 << 16), "0 to 65535"),
        (lambda: stream.open(stream.seal(b"Test", 0), 1 << 64), "0 to 65535"),
        (lambda: stream.receiver(-1), "0 to 65535"),
        (lambda: stream.receiver(0, attempts=256), "1 to 255 attempts"),
    ):
        with pytest.raises(CanSealError, match=cause):
            call()
    for call in (
        lambda: stream.seal(4, 0),
        lambda: stream.seal(b"Test", 1.0),
        lambda: stream.receiver(1.5),
        lambda: SecOcStream(TEST_KEY, 0x123, 1.0),
    ):
        with pytest.raises(TypeError):
            call()


@pytest.mark.parametrize("text", [TEST_KEY.hex(), TEST_KEY.hex(" ").upper(), f"0x{TEST_KEY.hex()}"])
def test_a_key_in_hex_is_refused_and_not_shown(text):
    with pytest.raises(CanSealError, match="fromhex") as refusal:
        SecOcStream(text, 0x123, 1)
    assert text not in str(refusal.value)
