"""Reading, checking and writing a network file."""

import random
import re

import pytest

from canseal import network
from canseal.errors import CanSealError
from canseal.network import Node, Stream
from canseal.network.headers import headers
from canseal.network.writer import as_toml
from support.tool import ROOT

TOP = "bitrate = 500000"
LIGHTS = 'mode = "auth"'
SPEED = "length = 4"
SECOC = f'{SPEED}\nprofile = "secoc-1"\ndata_id = 0x42'
LIGHTS_AS_SECOC = (
    "length = 8",
    'length = 2\nprofile = "secoc-1"\ndata_id = 7\nfreshness_bits = 48',
)
SECOND_KEY = """
[[node]]
name = "Door"
number = 3

[[stream]]
name = "Lock"
id = 0x200
key_file = "door.key"
sender = "Door"
length = 1
"""
SEALED = f"{SPEED}\nseal_id = 0x124"
WATCHED = f'{SEALED}\nmode = "auth"\nwatchers = ["Dash"]'
AS_STANDARD = "id = 0x18FF0001\nextended = true\nchannel = 7"


def test_every_field_and_default(network_file, tmp_path):
    read = network.load(network_file())
    key = tmp_path / "bus.key"
    assert (read.bitrate, read.control_prefix) == (500_000, 0xFE)
    assert read.nodes == (Node("Engine", 1), Node("Dash", 2))
    assert read.streams == (
        Stream("Speed", 0x123, False, 0x123, 4, "aead", "ascon-aead128", key, "Engine", ("Dash",)),
        Stream("Lights", 0x18FF0001, True, 7, 8, "auth", "ascon-aead128", key, "Dash", ("Engine",)),
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_as_editors_save_it(network_file, encoding, line_end):
    path = network_file(('"Speed"', '"Höhe"'))
    clean = network.load(path)
    path.write_bytes(path.read_text("utf-8").replace("\n", line_end).encode(encoding))
    assert network.load(path) == clean


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (AS_STANDARD, "id = 0x123", 22, "0x123 has two senders, 'Engine' and 'Dash'"),
        ("0x18FF0001", "0x1FC00001", 22, "is a control identifier"),
        (TOP, f"{TOP}\ncontrol_prefix = 0xC7", 23, "is a control identifier"),
        ("channel = 7", "channel = 0x123", 24, "channel 291 is already that of 'Speed'"),
        ("channel = 7\n", "", 20, "needs a line `channel = ...`"),
        ("length = 4", "length = 4\nchannel = 9", 17, "its own channel"),
        ("extended = true\n", "", 22, "needs `extended = true`"),
        ("number = 2", "number = 1", 11, "both have number 1"),
        ("number = 2", "number = 0", 11, "from 1 to 255"),
        ('name = "Dash"', 'name = "Engine"', 10, "a second node is named"),
        ('"Lights"', '"Speed"', 21, "an earlier stream has this name"),
        (LIGHTS, 'key_file = "spare/bus.key"', 26, "both give the group identifier"),
        (LIGHTS, 'key_file = "Bus.key"', 26, "differ only in case"),
        (TOP, f'{TOP}\nrotation = "no"', 3, "true or false"),
        ("number = 2", "number = 2\nprepared = 0", 12, "true or false"),
        (LIGHTS, 'key_file = "x/../bus.key"\ncipher = "xoodyak"', 27, "a key serves one cipher"),
        (TOP, f'{TOP}\ncipher = "aes-128-gcm"', 14, "accept_weak_tag = true"),
        (TOP, f'{TOP}\ncipher = "romulus-m"\nmode = "aead"', 15, "only in mode auth"),
        (SPEED, f'{SPEED}\ncipher = "blake3"\nmode = "noad"', 18, "MAC, which hides nothing"),
        (TOP, f'{TOP}\ncipher = "poly1305"\nmode = "aead"', 15, "MAC, which hides nothing"),
        (TOP, f'{TOP}\ncipher = "poly1305"', 14, "accept_weak_tag = true"),
        (TOP, f"{TOP}\ntag_bytes = 24", 3, "from 3 to 16"),
        (SPEED, f"{SPEED}\ntag_bytes = 2", 17, "from 3 to 16"),
        (SPEED, f"{SPEED}\ntag_bytes = 8", 17, "3 to 6 bytes, not 8"),
        (SPEED, f"{SPEED}\nseal_id = 0x123", 17, "an identifier of its own"),
        (SPEED, f"{SPEED}\nseal_id = 0x800", 17, "must fit in 11 bits"),
        (SPEED, f'{SPEED}\nseal_id = "0x124"', 17, "without quotes"),
        (LIGHTS, "seal_id = 0x1FC00001", 26, "0x1FC00001 is a control identifier"),
        (SPEED, f"{SEALED}\ntag_bytes = 3", 18, "a tag of 7 bytes, not 3"),
        (SPEED, f'{SEALED}\nmode = "noad"', 18, "aead or auth, not noad"),
        (SPEED, f'{SEALED}\ncipher = "ascon-prfshort"', 18, "cannot have a detached seal"),
        (SPEED, f"{SECOC}\nseal_id = 0x124", 19, "it has no seal"),
        (SPEED, "length = 56\nfd = true", 16, "1 to 55 bytes, not 56"),
        (SPEED, f"{SPEED}\nfd = true\ntag_bytes = 5", 18, "4, 8, 12 or 16 bytes, not 5"),
        (SPEED, f'{SPEED}\nfd = "true"', 17, "true or false"),
        (TOP, f"{TOP}\ndata_bitrate = 250000", 3, "from 500000 to 8000000"),
        (SPEED, f'{SPEED}\nwatchers = ["Dash"]', 17, "needs a seal_id"),
        (SPEED, WATCHED.replace("auth", "aead"), 19, 'mode = "auth"'),
        (SPEED, WATCHED.replace("4", "9", 1), 19, "fits in one frame"),
        (SPEED, WATCHED.replace("Dash", "Dahs"), 19, "no [[node]] is named 'Dahs'"),
        (SPEED, WATCHED.replace("Dash", "Engine"), 19, "a watcher is named twice, or is the"),
        (TOP, f"{TOP}\ntag_bytes = 4", 26, "has 1 to 6 bytes, not 8"),
        (SPEED, "length = 3\ntag_bytes = 6", 16, "has 1 to 2 bytes, not 3"),
        (SPEED, f'{SPEED}\nprofile = "secoc-4"', 17, "there is no profile 'secoc-4'"),
        (SPEED, f'{SPEED}\nprofile = "secoc-1"', 13, "needs a line `data_id = ...`"),
        (SPEED, f"{SPEED}\ndata_id = 1", 17, 'with `profile = "secoc-1"`'),
        (SPEED, f"{SPEED}\nfreshness_bits = 64", 17, 'with `profile = "secoc-1"`'),
        (SPEED, f"{SECOC}000", 18, "from 0 to 65535"),
        (SPEED, f"{SECOC}\nfreshness_bits = 47", 19, "at least 48"),
        (SPEED, f"{SECOC}\nfreshness_bits = 65", 19, "to 64"),
        (SPEED, f'{SECOC}\ncipher = "chaskey-12"', 19, "uses aes-128-cmac"),
        (SPEED, f'{SECOC}\nmode = "aead"', 19, "its mode is auth"),
        (SPEED, f"{SECOC}\ntag_bytes = 4", 19, "a tag of 24 bits, not 4 bytes"),
        (SPEED, SECOC.replace("4", "5", 1), 16, "has 1 to 4 bytes, not 5"),
        (SPEED, SECOC, 22, "SecOC or none: 'Speed' is, and 'Lights' is not"),
        (*LIGHTS_AS_SECOC, 26, "SecOC or none: 'Lights' is"),
        (TOP, f'{TOP}\ncipher = "none"', 3, "there is no cipher 'none'"),
        ("length = 4", "lenght = 4", 16, "did you mean length?"),
        ("[[stream]]", "[[streams]]", 13, "did you mean stream?"),
        ("length = 8", "length = 9", 25, "not 9; a seal identifier allows 64"),
        ("length = 8", "length = true", 25, "from 1 to 64"),
        ('["Dash"]', '["Dahs"]', 18, "no [[node]] is named 'Dahs'"),
        ('["Dash"]', '["Engine"]', 18, "is the sender"),
        ('["Dash"]', '"Dash"', 18, "must be a list"),
        ('"bus.key"', r'"keys\new.key"', 3, "use / for \\"),
        ('"Speed"', "\u201cSpeed\u201d", 14, "straight quotes"),
        ("format = 1", "format = 2\nnovelty = 1", 1, "update CanSeal"),
        (TOP, "a." * 300 + "a = 1", 2, "200 dots"),
    ],
)
def test_a_fault_names_its_line_and_cause(network_file, old, new, line, cause):
    with pytest.raises(CanSealError, match=f", line {line}: .*{re.escape(cause)}"):
        network.load(network_file((old, new)))


@pytest.mark.parametrize("cipher", ["chaskey-12", "poly1305", "romulus-m"])
def test_what_cannot_encrypt_needs_no_mode(network_file, cipher):
    path = network_file((TOP, f'{TOP}\ncipher = "{cipher}"\naccept_weak_tag = true'))
    assert network.load(path).streams[0].mode == "auth"


def test_a_streams_tag_overrides_that_at_the_top(network_file):
    path = network_file((TOP, f"{TOP}\ntag_bytes = 5"), (LIGHTS, "tag_bytes = 3"))
    first = network.load(path)
    assert [each.tag_bytes for each in first.streams] == [5, 3]
    path.write_text(as_toml(first), encoding="utf-8")
    assert network.load(path) == first


@pytest.mark.parametrize(
    ("lights", "line", "cause"),
    [
        ("id = 0x124", 17, "0x124 is already the identifier of 'Lights'"),
        ("id = 0x200\nseal_id = 0x123", 24, "0x123 is already the identifier of 'Speed'"),
        ("id = 0x200\nseal_id = 0x124", 24, "0x124 is already the seal identifier of 'Speed'"),
    ],
)
def test_a_seals_identifier_is_used_once(network_file, lights, line, cause):
    with pytest.raises(CanSealError, match=f", line {line}: .*{cause}"):
        network.load(network_file((SPEED, SEALED), (AS_STANDARD, lights)))


def test_a_seal_takes_no_channel_and_no_identifier_of_the_other_format(network_file):
    changes = [(SPEED, SEALED), ("channel = 7", "channel = 0x124\nseal_id = 0x124")]
    assert [each.seal_id for each in network.load(network_file(*changes)).streams] == [0x124] * 2


@pytest.mark.parametrize(
    ("top", "speed", "lights", "tags", "data_bitrate"),
    [
        ("", WATCHED, "length = 8", [7, 3], None),
        ("tag_bytes = 5", SEALED, "length = 2", [7, 5], None),
        ("", SPEED, "length = 55\nfd = true", [3, 8], 2_000_000),
        ("tag_bytes = 16", f"{SEALED}\nfd = true", "length = 47\nfd = true", [7, 16], 2_000_000),
        ("data_bitrate = 4000000", SEALED, "length = 64\nseal_id = 1", [7, 7], 4_000_000),
    ],
)
def test_whole_messages_are_read_and_written(network_file, top, speed, lights, tags, data_bitrate):
    path = network_file(
        (TOP, f"{TOP}\n{top}"), ("length = 8", lights), (SPEED + "\n", speed + "\n")
    )
    first = network.load(path)
    assert [each.tag_bytes for each in first.streams] == tags
    assert first.data_bitrate == data_bitrate
    path.write_text(as_toml(first), encoding="utf-8")
    assert network.load(path) == first


def test_a_watcher_is_a_receiver_whether_or_not_it_is_listed_as_one(network_file):
    listed = network.load(network_file((SPEED, WATCHED)))
    assert listed.streams[0].watchers == listed.streams[0].receivers == ("Dash",)
    assert network.load(network_file((SPEED, WATCHED), ('receivers = ["Dash"]', ""))) == listed


def test_secoc_beside_another_key(network_file):
    path = network_file((SPEED, SECOC), LIGHTS_AS_SECOC, ('["Engine"]', f'["Engine"]{SECOND_KEY}'))
    first = network.load(path)
    assert [(s.cipher, s.mode, s.profile, s.data_id, s.freshness_bits) for s in first.streams] == [
        ("aes-128-cmac", "auth", "secoc-1", 0x42, 64),
        ("aes-128-cmac", "auth", "secoc-1", 7, 48),
        ("ascon-aead128", "aead", None, None, None),
    ]
    path.write_text(as_toml(first), encoding="utf-8")
    assert network.load(path) == first


def test_a_data_identifier_is_used_once_under_each_key(network_file):
    door = f'["Engine"]{SECOND_KEY}profile = "secoc-1"\ndata_id = 7'
    changes = [(SPEED, SECOC), LIGHTS_AS_SECOC, ('["Engine"]', door)]
    assert [each.data_id for each in network.load(network_file(*changes)).streams] == [0x42, 7, 7]
    with pytest.raises(CanSealError, match=r"line 45: .*'Lights' and 'Lock' share the data id"):
        network.load(network_file(*changes, ("door.key", "x/../bus.key")))


def test_a_key_file_in_its_place_is_refused_unquoted(network_file):
    with pytest.raises(CanSealError, match="holds no key") as refusal:
        network.load(network_file((TOP, 'key = "00112233"')))
    assert "00112233" not in str(refusal.value)


def test_a_huge_file_is_refused(network_file):
    with pytest.raises(CanSealError, match="larger than 1 MiB"):
        network.load(network_file((TOP, "#\n" * (1 << 19))))


def test_standard_and_extended_identifiers_of_one_value_differ(network_file):
    streams = network.load(network_file(("0x18FF0001", "0x123"))).streams
    assert [(each.can_id, each.extended) for each in streams] == [(0x123, False), (0x123, True)]


def test_what_is_written_reads_the_same(network_file):
    weak = f'{TOP}\ncipher = "aes-128-gcm"\naccept_weak_tag = true\ncontrol_prefix = 3'
    path = network_file((TOP, weak), ('"Speed"', r'"a\"b\\ü\u007f\U0001F600"'))
    first = network.load(path)
    path.write_text(as_toml(first), encoding="utf-8")
    assert network.load(path) == first


@pytest.mark.parametrize(
    "changes",
    [
        [(SPEED, f"{SPEED}\ntag_bytes = 4")],
        [(SPEED, SECOC), LIGHTS_AS_SECOC],
        [(SPEED, f"{WATCHED}\nfd = true")],
    ],
)
def test_damaged_files_load_or_get_one_line(network_file, changes):
    path = network_file(*changes)
    clean = path.read_bytes()
    values = [b"[]", b"{}", b'""', b"-1", b"1.5", b"nan", b"true", b"1979-05-27", b"[[1]]", b"7"]
    values += [b"9" * 5000, b"0x" + b"f" * 5000, b"[" * 3000, b'"\\u0000"', b'"Dash"', b'["*/"]']
    chance = random.Random(1)
    loaded = 0
    for _ in range(600):
        lines = clean.split(b"\n")
        for at in chance.sample(range(len(lines)), chance.randint(1, 2)):
            line, cut = lines[at], chance.randint(0, len(lines[at]))
            lines[at] = chance.choice(
                [
                    b"",
                    chance.choice(lines),
                    line.partition(b"=")[0] + b"= " + chance.choice(values),
                    line[:cut] + chance.randbytes(1) + line[cut + 1 :],
                ]
            )
        path.write_bytes(b"\n".join(lines))
        try:
            loaded += bool(headers(network.load(path)))
        except CanSealError as error:
            message = str(error)
            assert message.startswith(str(path))
            assert "\n" not in message
    assert 20 < loaded < 400


def test_the_manuals_example_loads(tmp_path):
    page = (ROOT / "docs" / "reference" / "network.md").read_text(encoding="utf-8")
    path = tmp_path / "bus.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert [stream.name for stream in network.load(path).streams_of("Dash")] == ["Speed"]
