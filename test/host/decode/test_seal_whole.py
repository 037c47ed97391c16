"""`canseal seal` and the engine's Opener on whole messages, against the independent model."""

from itertools import product
from pathlib import Path

import pytest

from canseal.engine import library, streams
from canseal.errors import CanSealError
from canseal.model.ciphers import NO_CIPHER, catalogue
from canseal.model.spec import Key, Spec
from support import tool
from support.algorithms.independent_macs import TAGS
from support.frame_model import TEST_KEY
from support.traffic import ASCON, CMAC, STREAM
from support.whole_model import WholeSender

LAYOUTS = {
    "detached": {},
    "fd-detached": {"fd": True},
    **{f"inline-{t}": {"fd": True, "seal_id": None, "tag_bytes": t} for t in (4, 8, 12, 16)},
}
LAST_COUNTER = (1 << 48) - 1


def stream_of(sender):
    tag = {"tag_bytes": sender.tag_bytes} if sender.seal_id is None else {}
    settings = (sender.can_id, sender.extended, sender.length, sender.mode)
    spec = Spec(*settings, seal_id=sender.seal_id, fd=sender.fd, **tag)
    return Key(catalogue()[sender.cipher], sender.key), spec


def senders(layout, name, mode, extended, lengths=range(1, 65)):
    settings = {"cipher": name, "key": bytes(range(catalogue()[name].key_bytes))}
    if extended:
        settings |= {"can_id": 0x1ABCDE01, "seal_id": 0x0ABCDE02}
    for length in lengths:
        sender = WholeSender(extended=extended, mode=mode, length=length, **settings | layout)
        if sender.seal_id is not None or length + sender.tag_bytes < 64:
            yield sender


def verdicts(opener, frames):
    return [opener.open(data, len(data), can_id=can_id) for can_id, data in frames]


def check_against_model(sender):
    key, spec = stream_of(sender)
    counter = LAST_COUNTER if sender.length % 2 else 0x1FF
    payload = sender.payload(counter)
    sealed = streams.seal(key, spec, counter, payload)
    assert list(map(str, sealed)) == sender.message(counter)

    frames = sender.wire(counter, payload)
    can_id, last = frames[-1]
    tag_end = 6 if sender.seal_id else sender.length + sender.tag_bytes - 1
    forged = bytes(byte ^ (at == tag_end) for at, byte in enumerate(last))
    kept = [("body-kept", b"")] * (len(frames) - 1)
    opener = streams.Opener(key, spec, counter - 200)
    assert verdicts(opener, [*frames[:-1], (can_id, forged)]) == [*kept, ("bad-tag", b"")]
    assert verdicts(opener, frames) == [*kept, ("ok", payload)]
    assert opener.next_counter == counter + 1


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        (("--seal-id", "0x124"), "123#DB61E185C9D73689\n124#1EA2ECC14A320701\n"),
        (("--seal-id", "0x124", "--mode", "auth"), "123#3820627974657321\n124#14FF63339AA95C01\n"),
        (("--fd",), "123##177D4961A914414E0B6368F902A536E8F01000000\n"),
    ],
)
def test_the_examples_of_the_protocol_page(run, options, printed):
    result = run("seal", *STREAM, *options, "--counter", 1, b"8 bytes!".hex())
    assert (result.stdout, result.stderr) == (printed, "")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_command_prints_the_models_frames(run, layout):
    for sender in senders(LAYOUTS[layout], ASCON, "aead", True, (1, 9, 47, 64)):
        result = run("seal", *sender.options, "--counter", 7, sender.payload(7).hex())
        assert result.stdout.split() == sender.message(7)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_length_is_the_models(layout):
    """Each in one of the settings. The sweep has them all."""
    settings = [*product([ASCON], ("aead", "auth"), (False, True)), (CMAC, "auth", False)]
    for first, setting in enumerate(settings, 1):
        for sender in senders(LAYOUTS[layout], *setting, range(first, 65, len(settings))):
            check_against_model(sender)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "mode"),
    [(ASCON, "aead"), (ASCON, "auth"), *((mac, "auth") for mac in TAGS if mac != "poly1305")],
)
def test_every_length_in_every_setting_is_the_models(name, mode):
    for layout, extended in product(LAYOUTS.values(), (False, True)):
        if name != "siphash-2-4" or layout.get("tag_bytes", 0) <= 8:
            for sender in senders(layout, name, mode, extended):
                check_against_model(sender)


def test_an_opener_names_what_is_wrong_with_a_frame():
    sender = WholeSender()
    opener = streams.Opener(*stream_of(sender), 0)
    body, seal = sender.wire(0, b"8 bytes!")
    wrong = [seal, (0x125, body[1]), (0x123, bytes(7)), (0x124, bytes(7)), (0x123, bytes(264))]
    statuses = [status for status, _ in verdicts(opener, wrong)]
    assert statuses == ["body-missing", "wrong-id", *["wrong-length"] * 3]
    assert opener.open(b"", 8, remote=True) == ("remote-frame", b"")
    assert opener.open(body[1], 8) == ("body-kept", b"")
    assert verdicts(opener, [seal]) == [("ok", b"8 bytes!")]
    assert verdicts(opener, [body, seal])[1] == ("duplicate", b"")

    inline = WholeSender(seal_id=None, fd=True)
    ((_, data),) = inline.wire(0, b"8 bytes!")
    opener = streams.Opener(*stream_of(inline), 0)
    assert opener.open(data[:-1] + b"\x01", len(data)) == ("bad-padding", b"")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("00" * 9,), "not 9; a seal identifier allows 64: give one with --seal-id"),
        (("--fd", "00" * 56), "not 56; a seal identifier allows 64: give one with --seal-id"),
        (("--seal-id", "0x124", "00" * 65), "1 to 64 bytes, not 65"),
        (("--seal-id", "0x123", "01"), "an identifier of its own"),
        (("--seal-id", "0x800", "01"), "must fit in 11 bits"),
        (("--seal-id", "124", "01"), "such as 0x123"),
        (("--seal-id", "0x124", "--mode", "noad", "01"), "mode aead or auth, not noad"),
        (("--seal-id", "0x124", "--tag-bytes", 8, "01"), "a tag of 7 bytes, not 8"),
        (("--fd", "--tag-bytes", 3, "01"), "4, 8, 12 or 16 bytes, not 3"),
        (("--fd", "--cipher", "ascon-prfshort", "01"), "only 16 bytes of input"),
        (("--fd", "--cipher", "aes-128-gcm", "01"), "for benchmarks only"),
        (("--fd", "--cipher", "siphash-2-4", "--tag-bytes", 12, "01"), "a tag of 8 bytes, not 12"),
    ],
)
def test_bad_input_is_named(run, options, cause):
    result = run("seal", *STREAM, "--counter", 0, *options)
    assert cause in tool.cause_of(result)
    assert result.stdout == ""
    assert TEST_KEY.hex() not in result.stderr


@pytest.mark.sweep
@pytest.mark.parametrize("name", [name for name in catalogue() if name != NO_CIPHER.name])
def test_the_tool_refuses_exactly_what_the_library_does(name, monkeypatch):
    cipher = catalogue()[name]
    key = Key(cipher, bytes(range(cipher.key_bytes)))
    modes = [mode for mode in cipher.modes if mode != "noad"]
    specs = [
        stream_of(sender)[1]
        for layout, mode in product(LAYOUTS.values(), modes)
        for sender in senders(layout, name, mode, False, (1, 47, 64))
    ]

    def tool_allows(spec):
        try:
            spec.check_cipher(cipher)
        except CanSealError:
            return False
        return True

    def library_allows(spec):
        payload = bytes(range(spec.length))
        try:
            frames = streams.seal(key, spec, 5, payload)
        except library.StatusError as error:
            if error.status != "bad-tag-length":
                raise
            return False
        wire = [(frame.can_id, frame.data) for frame in frames]
        assert verdicts(streams.Opener(key, spec, 0), wire)[-1] == ("ok", payload)
        return True

    allowed = list(map(tool_allows, specs))
    monkeypatch.setattr(Spec, "check_cipher", lambda *_: None)
    if any(allowed):
        assert list(map(library_allows, specs)) == allowed
    else:
        with pytest.raises(CanSealError, match="did not compile") as error:
            streams.prepare(key, specs[0])
        log = str(error.value).rpartition(" are in ")[2]
        assert "static assertion failed" in Path(log).read_text()
