"""`canseal seal`, against the independent model."""

from itertools import product

import pytest

from canseal.engine import library
from canseal.model.ciphers import NO_CIPHER, catalogue
from support import tool
from support.algorithms.families import MACS
from support.algorithms.independent_macs import MODELS
from support.frame_model import KINDS, TEST_KEY
from support.traffic import ASCON, STREAM, Sender, write_key

SECOC = ("--profile", "secoc-1", "--data-id", 1)


def test_the_example_of_the_protocol_page(tmp_path):
    key = write_key(tmp_path / "bus.key")
    result = tool.succeed("seal", "--key-file", key, "--id", "0x123", "--counter", 1, "54657374")
    assert (result.stdout, result.stderr) == ("123#F3A93018B4D77901\n", "")


def test_the_example_of_the_secoc_page(run):
    options = ("--profile", "secoc-1", "--data-id", "0x123", "--counter", "0x101")
    assert run("seal", *STREAM, *options, "54657374").stdout == "123#54657374015D32B0\n"


@pytest.mark.parametrize("name", MODELS)
def test_the_models_give_the_published_tags(name):
    (mac,) = (each for each in MACS if each.name == name)
    vectors = [{part: bytes.fromhex(text) for part, text in v.items()} for v in mac.published]
    short = [each for each in vectors if len(each["message"]) <= 16]
    assert len(short) >= 2
    for each in short:
        assert MODELS[name](each["key"], each["message"]).startswith(each["tag"])


@pytest.mark.parametrize("tag_bytes", range(3, 7))
@pytest.mark.parametrize(
    ("name", "mode"),
    [(ASCON, mode) for mode in KINDS]
    + [(each.name, "auth") for each in catalogue().values() if each.is_mac],
)
def test_every_length_is_sealed_and_opened_as_the_model_has_it(run, decode, name, mode, tag_bytes):
    key = bytes(range(catalogue()[name].key_bytes))
    for length, extended in product(range(1, 2 * (7 - tag_bytes) + 1), (False, True)):
        sender = Sender(0x123, extended, mode, length, None, tag_bytes, name, key)
        counter = (1 << 48) - 2 if length % 2 else 254
        frames, payload = sender.message(counter), sender.payload(counter).hex().upper()
        assert run("seal", *sender.options, "--counter", counter, payload).stdout.split() == frames
        # The tag's last byte, which a 3-byte comparison would miss.
        forged = f"{frames[0][:-4]}{int(frames[0][-4:-2], 16) ^ 1:02X}{frames[0][-2:]}"
        options = ("--length", length, "--counter", counter - 200)
        result = decode([forged, *frames], *options, stream=sender.options)
        assert result.column("status") == ["bad-tag", *["first-half"] * (len(frames) - 1), "ok"]
        assert (result.rows[-1]["payload"], result.rows[0]["payload"]) == (payload, "")


@pytest.mark.parametrize(
    "cipher",
    [each for each in catalogue().values() if each != NO_CIPHER],
    ids=lambda each: each.name,
)
@pytest.mark.parametrize("tag_bytes", [3, 5])
def test_every_cipher_opens_what_it_seals_and_nothing_else(run, decode, cipher, tag_bytes):
    key = bytes(range(cipher.key_bytes)).hex()
    stream = ("--cipher", cipher.name, "--key", key, "--id", "0x123", "--counter", 6)
    stream += ("--tag-bytes", tag_bytes)
    payload = "0102030405"[: 2 * (8 - tag_bytes)]
    first, second = run("seal", *stream, payload).stdout.split()
    assert first.startswith(f"123#{payload[:-2]}") != cipher.encrypts
    forged = f"{first[:4]}{int(first[4:6], 16) ^ 1:02X}{first[6:]}"
    result = decode([forged, first, second], "--length", 8 - tag_bytes, stream=stream)
    assert result.column("status") == ["bad-tag", "first-half", "ok"]
    assert result.column("payload") == ["", "", payload]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--counter", 3, "0102030405"), "must be even"),
        (("--counter", 1 << 48, "01"), "48 bits"),
        (("--counter", -1, "01"), "whole number"),
        (("00" * 9,), "1 to 8 bytes"),
        (("--cipher", "romulus-m", "--mode", "aead", "01"), "romulus-m works only in mode auth"),
        (("--cipher", "chaskey-12", "--mode", "noad", "01"), "a plain MAC, which hides nothing"),
        (("--cipher", "macs", "01"), "name just one"),
        (("--tag-bytes", 2, "01"), "a tag has 3 to 6 bytes, not 2"),
        (("--tag-bytes", 259, "01"), "a tag has 3 to 6 bytes, not 259"),
        (("--tag-bytes", 6, "010203"), "a message with a tag of 6 bytes has 1 to 2 bytes, not 3"),
        (("--tag-bytes", 4, "--counter", 1, "01020304"), "must be even"),
        (("--data-id", 0, "01"), "need --profile secoc-1"),
        (("--freshness-bits", 64, "01"), "need --profile secoc-1"),
        (("--profile", "secoc-4", "01"), "is not one of secoc-1"),
        (("--profile", "secoc-1", "01"), "with --data-id"),
        ((*SECOC, "--data-id", 0x10000, "01"), "0 to 0xFFFF, not 0x10000"),
        ((*SECOC, "--freshness-bits", 7, "01"), "8 to 64 bits, not 7"),
        ((*SECOC, "--freshness-bits", 65, "01"), "8 to 64 bits, not 65"),
        ((*SECOC, "--freshness-bits", 12, "--counter", 4096, "01"), "0 to 4095 (12 bits)"),
        ((*SECOC, "--counter", hex(1 << 64), "01"), "(64 bits)"),
        ((*SECOC, "--cipher", "blake2s", "01"), "uses aes-128-cmac, not blake2s"),
        ((*SECOC, "--mode", "aead", "01"), "SecOC does not encrypt"),
        ((*SECOC, "--tag-bytes", 4, "01"), "a tag of 24 bits, not 4 bytes"),
        ((*SECOC, "0102030405"), "a SecOC message has 1 to 4 bytes, not 5"),
        (("--cipher", "ascon-80pq", "01"), "20 bytes, not 16"),
        (("--cipher", "none", "01"), "protects nothing"),
        (("--cipher", "xodyak", "01"), "did you mean xoodyak"),
        (("--cipher", "cmac", "01"), "did you mean aes-128-cmac?"),
        (("--cipher", "secoc-1", "01"), "SecOC is a profile, and its keys are for aes-128-cmac"),
        (("--id", "0x800", "01"), "11 bits"),
        (("--id", "123", "01"), "such as 0x123"),
        (("--key-file", "bus.key", "01"), "either --key-file"),
    ],
)
def test_bad_input_is_named(run, options, cause):
    result = run("seal", *tool.overridden(*STREAM, "--counter", 0, *options))
    assert cause in tool.cause_of(result)
    assert result.stdout == ""
    assert TEST_KEY.hex() not in result.stderr


def test_a_key_file_serves_only_its_cipher(run, tmp_path):
    options = ("--key-file", write_key(tmp_path / "key"), "--id", "0x1", "--counter", 0)
    assert "not for xoodyak" in tool.cause_of(run("seal", *options, "--cipher", "xoodyak", "01"))
    assert "not for aes-128-cmac" in tool.cause_of(run("seal", *options, *SECOC, "01"))


@pytest.mark.parametrize(
    ("name", "mode", "harm"),
    [
        (ASCON, "aead", "gives payloads away"),
        ("aes-128-gcm", "auth", "can let others forge frames"),
        ("poly1305", "auth", "can let others forge frames"),
        ("chaskey-12", "auth", "is no longer fresh"),
    ],
)
def test_a_key_that_nodes_use_brings_a_warning(run, tmp_path, name, mode, harm):
    path = write_key(tmp_path / "key", name, bytes(range(catalogue()[name].key_bytes)))
    path.write_text(f"{path.read_text()}[[given]]\nnode = 1\nepoch = 1\n")
    result = run("seal", "--key-file", path, "--id", "0x1", "--mode", mode, "--counter", 0, "01")
    assert f"a counter that one also uses {harm}" in result.stderr


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CANSEAL_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    result = tool.canseal("seal", *STREAM, "--counter", 0, "01")
    assert tool.cause_of(result).endswith("needs g++: run `sudo apt install g++`")


def test_statuses_are_read_by_their_numbers():
    assert len(library.statuses()) == library.source_text("base/status.h").count("  STATUS(")
