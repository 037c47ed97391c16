"""`canseal decode` on streams with a plain MAC, a longer tag or SecOC's frames."""

import can
import pytest

from canseal.decode import live
from support import tool
from support.traffic import CMAC, EPOCH, SecOcSender, Sender, candump, write_key, write_network

SENDERS = {
    "mac": Sender(cipher=CMAC),
    "long tag": Sender(length=3, tag_bytes=4),
    "mac, long tag": Sender(length=1, tag_bytes=6, cipher=CMAC),
    "secoc": SecOcSender(),
    "secoc, 52 bits": SecOcSender(0x1234567, True, channel=9, freshness_bits=52),
}
SECOC = SENDERS["secoc"]
FOREIGN = 0xFEDCBA98765432F0  # far above any node's counter
every_sender = pytest.mark.parametrize("sender", SENDERS.values(), ids=SENDERS)


@every_sender
def test_replays_outages_and_resets_are_told_apart(decode, sender):
    one, two, three = sender.messages(EPOCH, 3)
    late = EPOCH + 1000
    frames = [one, *sender.sync(EPOCH), one, one, two, one, three[:-2], three]
    frames += [*sender.message(EPOCH + 5), *sender.sync(EPOCH + 7, node=2)]  # 2 lost
    frames += [*sender.message(late - 1), *sender.sync(late), *sender.message(late)]  # 993 more
    frames += [*sender.sync(2 * EPOCH), *sender.message(2 * EPOCH)]
    frames += [sender.sync(9 * EPOCH)[0], sender.sync(8 * EPOCH)[1]]
    frames += [*sender.sync(EPOCH), one, *sender.message(2 * EPOCH + 1)]
    result = decode(frames, stream=sender.options)
    assert result.column("status") == [
        *("not-synced", "ok", "duplicate", "ok", "replay", "wrong-length", "ok", "ok"),
        *("bad-tag", "ok", "ok", "rewound", "ok"),
    ]
    counters = (EPOCH, EPOCH + 1, EPOCH + 2, EPOCH + 5, late, 2 * EPOCH, 2 * EPOCH + 1)
    assert [(int(row["counter"]), row["payload"]) for row in result.rows if row["payload"]] == [
        (counter, sender.payload(counter).hex().upper()) for counter in counters
    ]
    assert result.stdout.endswith("995 lost, 1 reset, 1 bad sync\n")


@every_sender
def test_a_live_bus_is_decoded(run, tmp_path, monkeypatch, sender):
    connect = live.connect

    def connect_and_play(*settings):
        bus = connect(*settings)
        with can.Bus(str(tmp_path), "virtual") as player:
            for frame in (*sender.sync(EPOCH), *sender.messages(EPOCH, 2)):
                digits, data = frame.split("#")
                identifier = {"arbitration_id": int(digits, 16), "is_extended_id": len(digits) > 3}
                player.send(can.Message(**identifier, data=bytes.fromhex(data)))
        return bus

    monkeypatch.setattr(live, "connect", connect_and_play)
    source = ("--interface", "virtual", "--channel", tmp_path, "--seconds", 30, "--frames", 4)
    assert "2 frames: 2 ok; 0 lost" in run("decode", *source, *sender.options).stdout


def test_a_long_tag_splits_a_short_message_and_an_answer_spends_both_counters(decode):
    sender = Sender(length=3, tag_bytes=5)
    frames = [*sender.sync(EPOCH), *sender.messages(EPOCH, 2)[1:], *sender.sync(EPOCH + 6, node=2)]
    result = decode([*frames, *sender.message(EPOCH + 6)], "--length", 3, stream=sender.options)
    assert result.column("status") == ["half-missing", *["first-half", "ok"] * 2]
    assert result.stdout.endswith("; 1 lost, 0 resets\n")


@pytest.mark.parametrize(("attempts", "lost"), [(1, 255), (2, 511), (255, 65_279)])
def test_each_attempt_bridges_256_lost_secoc_frames(decode, attempts, lost):
    counters = (FOREIGN, FOREIGN + 1 + lost, FOREIGN + 3 + 2 * lost)
    frames = [frame for counter in counters for frame in SECOC.message(counter)]
    result = decode(frames, "--counter", FOREIGN, "--attempts", attempts, stream=SECOC.options)
    assert result.column("status") == ["ok", "ok", "bad-tag"]
    assert result.column("counter") == [*map(str, counters[:2]), ""]
    assert f"; {lost:,} lost" in result.stdout
    assert f"ends in 1 bad tag: if its freshness value jumped by over {lost + 1:,}" in result.stderr


def test_further_attempts_let_no_replay_in_and_a_stray_frame_draws_no_advice(decode):
    frames = SECOC.messages(FOREIGN, 301)
    again = [frames[299], frames[298], frames[0], frames[43]]  # 43 has the low byte of 299
    options = ("--counter", FOREIGN, "--attempts", 9)
    result = decode([*frames[:300], *again, frames[300]], *options, stream=SECOC.options)
    assert result.column("status")[300:] == ["duplicate", "replay", "bad-tag", "bad-tag", "ok"]
    assert result.stderr == ""


@pytest.mark.parametrize("bits", [8, 13, 48, 64])
def test_a_freshness_value_never_wraps_around(decode, bits):
    sender, last = SecOcSender(freshness_bits=bits), (1 << bits) - 1
    frames = [*sender.messages(last - 1, 2), *sender.message(last), *sender.messages(0, 2)]
    result = decode(frames, "--counter", last - 1, stream=sender.options)
    assert result.column("status") == ["ok", "ok", "duplicate", *["counter-exhausted"] * 2]
    assert result.column("counter")[:2] == [str(last - 1), str(last)]
    assert "; 0 lost" in result.stdout
    assert f"2 frames would need a counter of over {bits} bits" in result.stderr


def test_a_short_freshness_value_passes_over_syncs(decode):
    sender = SecOcSender(freshness_bits=32)
    result = decode(
        [*sender.sync(EPOCH), *sender.message(5)], "--counter", 0, stream=sender.options
    )
    assert result.stdout.endswith("1 ok; 5 lost, 0 resets\n")


def test_joined_recordings_of_a_foreign_ecu_restart(decode):
    log = candump([*SECOC.message(FOREIGN + 300), "001#", "001#", "001#"]) * 2
    options = ("--counter", FOREIGN, "--attempts", 2)
    assert decode(log, *options, stream=SECOC.options).column("status") == ["ok", "duplicate"]
    assert decode(log, *options, "--joined", stream=SECOC.options).column("status") == ["ok"] * 2


@pytest.mark.parametrize(
    ("synced", "options", "cause"),
    [
        (True, (*SECOC.options, "--data-id", 7), "a sync does: the data identifier (0x7)"),
        (
            True,
            (*SECOC.options, "--freshness-bits", 48),
            "some do under --profile secoc-1 --data-id 0x456",
        ),
        (True, (*SECOC.options, "--length", 2), "it has mode auth and length 4"),
        (True, (*SECOC.options, "--key", "11" * 16), "nor does any sync"),
        (True, SENDERS["mac"].options, "if the stream is SecOC, see --profile"),
        (False, (*SENDERS["mac"].options, "--counter", EPOCH), "if the stream is SecOC"),
        (False, (*SECOC.options, "--counter", 0), "at most 255 below the first frame's value"),
        (False, SECOC.options, "--counter FIRST, or, if a CanSeal node sends it, record"),
        (False, (*SECOC.options, "--freshness-bits", 47), "give its first value with --counter"),
        (False, (*SECOC.options, "--counter", 1 << 64), "(64 bits)"),
        (False, (*SECOC.options, "--attempts", 0), "1 to 255 attempts, not 0"),
        (False, (*SECOC.options, "--attempts", 256), "1 to 255 attempts, not 256"),
        (False, (*SECOC.options, "--length", 5), "a SecOC message has 1 to 4 bytes"),
        (False, (*SENDERS["mac"].options, "--attempts", 1), "only for SecOC"),
        (False, (*SENDERS["mac"].options, "--tag-bytes", 7), "a tag has 3 to 6 bytes"),
    ],
)
def test_wrong_settings_are_named(decode, synced, options, cause):
    result = decode([*SECOC.sync(EPOCH) * synced, *SECOC.messages(EPOCH, 2)], stream=options)
    assert cause in tool.cause_of(result)
    assert result.stderr.count("\n") == 1


def test_a_network_file_gives_each_stream_its_frames(decode, tmp_path):
    mac, secoc = Sender(0x100, length=4, tag_bytes=5, cipher=CMAC), SecOcSender(key=b"k" * 16)
    write_key(tmp_path / "secoc.key", CMAC, secoc.key)
    own = {"profile": "secoc-1", "data_id": secoc.data_id, "key_file": "secoc.key"}
    network = write_network(
        tmp_path / "bus.toml",
        {
            "name": "Mac",
            "id": 0x100,
            "length": 4,
            "tag_bytes": 5,
            "sender": "board",
            "receivers": ["pc"],
        },
        {
            "name": "SecOc",
            "id": 0x123,
            "length": 4,
            **own,
            "sender": "third",
            "receivers": ["fourth"],
        },
        cipher=CMAC,
    )
    network.write_text(network.read_text() + '[[node]]\nname = "fourth"\nnumber = 4\n')
    stream = ("--network", network)
    frames = [*mac.sync(EPOCH), *secoc.sync(EPOCH), *mac.message(EPOCH)]
    frames += [*secoc.message(EPOCH + 300), *mac.message(EPOCH + 300)]
    result = decode(frames, "--attempts", 2, stream=stream)
    assert result.column("status") == ["first-half", "ok", "ok", "bad-tag", "bad-tag"]
    assert result.rows[2]["payload"] == secoc.payload(EPOCH + 300).hex().upper()
    foreign = decode(secoc.message(FOREIGN), "--id", "0x123", "--counter", FOREIGN, stream=stream)
    assert foreign.column("status") == ["ok"]
    for flag in ("--tag-bytes=3", "--profile=secoc-1", "--data-id=0", "--freshness-bits=64"):
        assert "the network file has" in tool.cause_of(decode(frames, flag, stream=stream))
    refusal = decode(frames, "--id", "0x100", "--attempts", 2, stream=stream)
    assert "only for SecOC" in tool.cause_of(refusal)
