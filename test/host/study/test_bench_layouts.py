"""`canseal bench` in other layouts than the study's, on simulated boards."""

from statistics import fmean

import pytest

from canseal.boards import BOARDS
from canseal.model.ciphers import catalogue
from canseal.simulator import LiveSimulation, Node
from canseal.study.bench.layout import BenchLayout
from canseal.study.bench.rigs import JUMPERS, Rig
from support import frame_model, secoc_model
from support.frame_model import TEST_KEY
from support.tool import canseal, cause_of, rows, succeed
from support.whole_model import WholeSender

EIGHT = b"8 bytes!"
LONGEST = bytes(range(100, 164))
DETACHED = ("--layout", "detached", "--payload", EIGHT.hex())
EVERY_FRAME = ("--id-type", "standard,extended", "--precompute", "off,on")
ASCON = catalogue()["ascon-aead128"]


def bench(out, *options, runs=3):
    succeed("bench", "--sim", "--runs", runs, *options, "--out", out)
    frames = rows(out / "frames.csv")
    assert frames
    assert {row["ok"] for row in frames} == {"1"}
    return frames


def whole_message(row, payload):
    can_id = int(row["can_id"], 16)
    sender = WholeSender(
        key=TEST_KEY,
        cipher=row["cipher"],
        can_id=can_id,
        extended=row["id_type"] == "extended",
        mode=row["mode"],
        tag_bytes=int(row["tag_bytes"]),
        seal_id=can_id + 1 if row["layout"] == "detached" else None,
        fd=row["data_bitrate"] != "0",
    )
    return b"".join(data for _, data in sender.wire(int(row["counter"]), payload))


def mean(frames, column, precompute):
    return fmean(float(row[column]) for row in frames if row["precompute"] == precompute)


def test_a_detached_seal_meets_its_targets(tmp_path):
    frames = bench(tmp_path, *DETACHED, "--precompute", "off,on", runs=30)
    assert [int(row["counter"]) for row in frames] == list(range(1, 61))
    for row in frames[::10]:
        assert bytes.fromhex(row["data"]) == whole_message(row, EIGHT)
    seal, open_ = (16 * mean(frames, call, "off") for call in ("encrypt_us", "decrypt_us"))
    # Two permutations of 12 rounds, so neither sum can have left out a call.
    assert 12_000 < seal <= 13_500
    assert 12_000 < open_ <= 13_500
    overall = mean(frames, "overall_us", "on")
    wire_us = 2 * 2 * 127
    assert wire_us < overall <= 900
    assert overall < mean(frames, "encrypt_us", "on") + mean(frames, "decrypt_us", "on") + wire_us


@pytest.mark.parametrize(
    ("options", "payload"),
    [
        ("--fd --layout detached --data-bitrate 4000000", LONGEST[:13]),
        *(
            pytest.param(*case, marks=pytest.mark.sweep)
            for case in (
                ("--layout detached --mode aead,auth", b"1"),
                ("--layout detached --mode aead,auth", LONGEST[:9]),
                ("--layout detached --bitrate 1000000,20000", LONGEST),
                ("--layout detached --bitrate 1000000 --cipher aes-128-cmac", LONGEST),
                ("--layout detached --board mega", EIGHT),
                ("--fd --layout detached", LONGEST),
                ("--fd --mode aead,auth --bitrate 125000 --data-bitrate 250000", EIGHT),
                ("--fd --tag-bytes 4", LONGEST[:59]),
                ("--fd --tag-bytes 16 --cipher aes-128-cmac", LONGEST[:20]),
            )
        ),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else None,
)
def test_whole_messages_are_the_protocols(options, payload, tmp_path):
    for row in bench(tmp_path, *options.split(), *EVERY_FRAME, "--payload", payload.hex(), runs=2):
        assert bytes.fromhex(row["data"]) == whole_message(row, payload)
        if "--data-bitrate" in options:
            assert row["data_bitrate"] == options.split()[-1]


@pytest.mark.parametrize(
    ("options", "tag_bytes", "payload"),
    [
        ("--tag-bytes 4 --payload 54657374", 4, b"Test"),
        pytest.param("--tag-bytes 6", 6, b"T", marks=pytest.mark.sweep),
        pytest.param(
            f"--layout compact --payload {EIGHT.hex()}", 3, EIGHT, marks=pytest.mark.sweep
        ),
    ],
)
def test_compact_messages_never_share_a_counter(options, tag_bytes, payload, tmp_path):
    key, body = bytes(range(0xA0, 0xB0)), 7 - tag_bytes
    parts = [payload[at : at + body] for at in range(0, len(payload), body)]
    spent = []
    for row in bench(tmp_path, *options.split(), *EVERY_FRAME, "--key", key.hex()):
        stream = (key, int(row["can_id"], 16), row["id_type"] == "extended", "aead")
        numbered = list(enumerate(parts, int(row["counter"])))
        expected = (frame_model.seal(*stream, *each, tag_bytes=tag_bytes) for each in numbered)
        assert bytes.fromhex(row["data"]) == b"".join(expected)
        spent += [counter for counter, _ in numbered]
    assert spent == sorted(set(spent))


@pytest.mark.parametrize(
    ("options", "bits", "payload"),
    [
        ("secoc-1", (64, 8, 24), b"Test"),
        ("secoc-2", (0, 0, 24), b"Five!"),
        ("secoc-3", (64, 4, 28), b"Test"),
        ("secoc-1 --fd", (64, 8, 24), LONGEST[:60]),
    ],
)
@pytest.mark.sweep
def test_secoc_frames_are_the_profiles(options, bits, payload, tmp_path):
    frames = bench(tmp_path, "--profile", *options.split(), "--payload", payload.hex(), runs=20)
    assert [int(row["run"]) for row in frames] == list(range(1, 21))
    for row in frames:
        expected = secoc_model.seal(TEST_KEY, 0x123, payload, int(row["counter"]), bits)
        assert (row["cipher"], bytes.fromhex(row["data"])) == ("aes-128-cmac", expected)


def detached_boards():
    named = BenchLayout.named("detached", None, 0)
    rig = Rig(BOARDS["uno"], None, layout=named)
    return [Node(rig.board, image) for image in rig.build(ASCON, "sender", "receiver")]


def test_capture_takes_the_layout_from_the_boards(boards, tmp_path):
    def capture(simulation, *options):
        ports = ("--sender", simulation.ports[0], "--receiver", simulation.ports[1])
        return canseal("capture", *ports, "--runs", 2, *options, "--out", tmp_path)

    with LiveSimulation([detached_boards()[0], boards()[1]], wires=JUMPERS) as simulation:
        assert "flash both with the same layout" in cause_of(capture(simulation))
    with LiveSimulation(detached_boards(), wires=JUMPERS) as simulation:
        assert "run classic CAN" in cause_of(capture(simulation, "--data-bitrate", 2_000_000))
        assert capture(simulation, "--mode", "noad,auth").returncode == 0
    summary = [
        (row["layout"], row["verified"], row["skipped_reason"])
        for row in rows(tmp_path / "summary.csv")
    ]
    assert summary == [
        ("detached", "2", ""),
        ("detached", "0", "the detached layout has no mode noad"),
    ]
    assert all(
        bytes.fromhex(row["data"]) == whole_message(row, b"Test")
        for row in rows(tmp_path / "frames.csv")
    )


@pytest.mark.sweep
@pytest.mark.parametrize("bus", [(), ("--fd",)], ids=["classic", "fd"])
def test_every_algorithm_that_may_have_a_seal_runs_on_an_uno(bus, tmp_path):
    options = ("--layout", "detached", "--payload", LONGEST.hex(), "--cipher", "all", *bus)
    measured = {row["cipher"] for row in bench(tmp_path, *options, runs=3)}
    assert set(catalogue()) - measured == {
        "ascon-prfshort",
        "romulus-t",
        *(name for name, each in catalogue().items() if each.use.name == "BENCHMARK_ONLY"),
    }
