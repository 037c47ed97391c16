"""`canseal decode` on detached seals and CAN FD, with traffic from the independent model."""

import json
import random
import struct
import textwrap
from collections import Counter

import can
import pytest

from canseal.decode import backlog, live
from canseal.engine import streams
from canseal.model.ciphers import catalogue
from canseal.model.spec import Key, Spec
from support import tool
from support.traffic import EPOCH, Sender, candump, write_network
from support.whole_model import WholeSender

DETACHED = WholeSender()
READABLE = WholeSender(mode="auth")
LONG = WholeSender(length=20)
INLINE = WholeSender(length=10, seal_id=None, fd=True)
FD_DETACHED = WholeSender(length=37, fd=True)
SENDERS = {
    "detached": DETACHED,
    "3 bytes": WholeSender(length=3, mode="auth"),
    "20 bytes": LONG,
    "64 bytes, extended": WholeSender(0x1234567, True, length=64, channel=9, seal_id=0x100),
    "fd detached": FD_DETACHED,
    "inline": INLINE,
    "inline, short": WholeSender(length=2, tag_bytes=4, seal_id=None, fd=True),
}
every_sender = pytest.mark.parametrize("sender", SENDERS.values(), ids=SENDERS)
JUNK_SEAL = "124#" + "AB" * 7 + "00"


def started(sender, count=3):
    return [*sender.sync(EPOCH), *sender.messages(EPOCH, count)]


def statuses(sender, of_body, of_last):
    return [of_body] * (len(sender.message(0)) - 1) + [of_last]


def delivered(result):
    return [(int(row["counter"]), row["payload"]) for row in result.rows if row["payload"]]


def payloads(sender, *counters):
    return [(counter, sender.payload(counter).hex().upper()) for counter in counters]


def message_of(frame, seconds=0):
    digits, _, data = frame.partition("#")
    fd = data.startswith("#")
    return can.Message(
        seconds,
        int(digits, 16),
        len(digits) > 3,
        data=bytes.fromhex(data[2 * fd :]),
        is_fd=fd,
        bitrate_switch=fd,
    )


@pytest.fixture
def listen(run, tmp_path, monkeypatch):
    """Decodes a live bus that brings these frames. A number stands for so many silent wakes, and a
    function is called at its place. The result has the bus's `settings`."""

    def call(script, *options):
        waiting = [
            each for step in script for each in ([None] * step if type(step) is int else [step])
        ]
        clock, settings, out = [0.0], {}, tmp_path / "live.csv"

        def receive(_bus, timeout):
            step = waiting.pop(0) if waiting else None
            if isinstance(step, str):
                return message_of(step, clock[0])
            clock[0] += 0.11 if step is None else 0
            return step and step()

        def open_bus(channel, interface, **given):
            settings.update(given)
            return can.interface.Bus(channel, interface)

        monkeypatch.setattr(can.BusABC, "recv", receive)
        monkeypatch.setattr(can, "Bus", open_bus)
        monkeypatch.setattr(live, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
        source = ("--interface", "virtual", "--channel", tmp_path, "--seconds", 5)
        out.unlink(missing_ok=True)
        result = run("decode", *source, "--out", out, *options)
        result.rows, result.settings = tool.rows(out), settings
        return result

    return call


def test_the_published_example_is_opened(decode):
    frames = ["123#DB61E185C9D73689", "124#1EA2ECC14A320701"]
    result = decode(frames, "--seal-id", "0x124", "--length", 8, "--counter", 1)
    columns = ("can_id", "status", "counter", "payload")
    assert [[row[name] for name in columns] for row in result.rows] == [
        ["0x123", "body-ok", "1", ""],
        ["0x124", "ok", "1", b"8 bytes!".hex().upper()],
    ]
    assert result.stdout == "read 2 frames\n0x123: 2 frames: 1 ok, 1 body-ok; 0 lost, 0 resets\n"


@every_sender
def test_replays_outages_answers_and_resets_are_told_apart(decode, sender):
    one, two = sender.message(EPOCH), sender.message(EPOCH + 1)
    late = EPOCH + 1000
    frames = [*one, *sender.sync(EPOCH), *one, *one, *two, *one]
    frames += [*sender.message(EPOCH + 4), *sender.sync(EPOCH + 6, node=2)]  # 2 lost
    frames += [*sender.message(late - 1), *sender.sync(late), *sender.message(late)]  # 994 more
    frames += [*sender.sync(2 * EPOCH), *sender.message(2 * EPOCH)]
    frames += [*sender.sync(EPOCH), *one, *sender.message(2 * EPOCH + 1)]
    result = decode(frames, "--length", sender.length, stream=sender.options)
    ends = [
        "not-synced",
        "ok",
        "duplicate",
        "ok",
        "replay",
        "ok",
        "bad-tag",
        "ok",
        "ok",
        "rewound",
        "ok",
    ]
    of_body = {"ok": "body-ok", "not-synced": "not-synced", "rewound": "rewound"}
    assert result.column("status") == [
        status for end in ends for status in statuses(sender, of_body.get(end, "body-refused"), end)
    ]
    counters = (EPOCH, EPOCH + 1, EPOCH + 4, late, 2 * EPOCH, 2 * EPOCH + 1)
    assert delivered(result) == payloads(sender, *counters)
    assert result.stdout.endswith("996 lost, 1 reset\n")


def test_each_body_shows_what_became_of_it(decode, tmp_path):
    bodies, seals = zip(*(READABLE.message(EPOCH + n) for n in range(6)), strict=True)
    forged = "123#" + "EE" * 8
    story = [
        (forged, "unsealed"),
        *((bodies[0], "body-ok"), (seals[0], "ok"), (seals[0], "duplicate")),
        (seals[1], "body-missing"),
        *((bodies[2], "unsealed"), (forged, "body-refused"), (seals[2], "bad-tag")),
        *((bodies[3], "body-ok"), (JUNK_SEAL[:-2] + "09", "bad-tag"), (seals[3], "ok")),
        *((bodies[4], "body-ok"), ("123#R8", "remote-frame"), ("124#R8", "remote-frame")),
        *(("123#00", "wrong-length"), ("124#00", "wrong-length")),
        *((forged.replace("#", "##1"), "fd-frame"), (seals[4], "ok")),
        (bodies[5], "cut-off"),
    ]
    frames, expected = zip(*story, strict=True)
    options = ("--counter", EPOCH, "--plain", tmp_path / "plain.log")
    result = decode(list(frames), *options, stream=READABLE.options)
    assert result.column("status") == list(expected)
    assert result.column("line") == [str(n + 1) for n in range(len(story))]
    assert delivered(result) == payloads(READABLE, EPOCH, EPOCH + 3, EPOCH + 4)
    for status, count in Counter(expected).items():
        assert f" {count} {status}" in result.stdout
    assert "; 2 lost" in result.stdout
    assert "2 body frames got no seal" in result.stderr
    plain = [line.split()[-1] for line in (tmp_path / "plain.log").read_text().splitlines()]
    assert plain == [bodies[0], bodies[3], bodies[4]]


def test_a_sender_is_upgraded_in_the_middle_of_a_log(decode):
    old = [f"123#{READABLE.payload(n).hex()}" for n in range(300)]
    result = decode([*old, *started(READABLE)], stream=READABLE.options)
    assert result.column("status") == ["unsealed"] * 300 + ["body-ok", "ok"] * 3
    assert result.stdout.endswith("3 ok, 3 body-ok, 300 unsealed; 0 lost, 0 resets\n")


@pytest.mark.parametrize("length", [20, 24])
@pytest.mark.parametrize("lost", range(4))
def test_a_lost_frame_costs_only_its_own_message(decode, length, lost):
    sender = WholeSender(length=length)
    frames = sender.messages(0, 3)
    del frames[4 + lost]
    result = decode(frames, "--counter", 0, stream=sender.options)
    damaged = ["unsealed"] * 3 if lost == 3 else ["body-refused"] * 2 + ["body-missing"]
    whole = statuses(sender, "body-ok", "ok")
    assert result.column("status") == whole + damaged + whole
    assert delivered(result) == payloads(sender, 0, 2)
    assert "; 1 lost" in result.stdout


@pytest.mark.parametrize("length", [8, 12, 24])
def test_damaged_traffic_gives_what_the_library_delivers_and_each_ok_has_its_body(decode, length):
    key, spec = (
        Key(catalogue()["ascon-aead128"], DETACHED.key),
        Spec(0x123, length=length, seal_id=0x124),
    )
    chance, frames = random.Random(length), []
    for counter in range(200):
        for frame in streams.seal(key, spec, counter, chance.randbytes(length)):
            junk = frame._replace(data=chance.randbytes(len(frame.data)))
            frames += chance.choices([[frame], [], [frame, frame], [junk, frame]], [20, 1, 1, 1])[0]
    opener = streams.Opener(key, spec, 0)
    opened = [opener.open(each.data, len(each.data), can_id=each.can_id)[1] for each in frames]
    result = decode(list(map(str, frames)), "--counter", 0, stream=DETACHED.options)
    assert 100 < sum(map(bool, opened)) < 200
    assert result.column("payload") == [each.hex().upper() for each in opened]
    bodies = Counter(row["counter"] for row in result.rows if row["status"] == "body-ok")
    assert bodies == {str(counter): spec.frames - 1 for counter, _ in delivered(result)}


def test_a_log_may_begin_and_end_inside_a_message(decode):
    frames = LONG.messages(EPOCH, 4)
    frames[5:5] = LONG.sync(EPOCH + 1)  # between two frames of a body
    result = decode(frames[2:-2], stream=LONG.options)
    whole = statuses(LONG, "body-ok", "ok")
    assert result.column("status") == ["not-synced"] * 2 + whole * 2 + ["cut-off"] * 2
    assert result.stdout.endswith("; 0 lost, 0 resets\n")
    long_after = decode(frames[:-2] + ["555#"] * 30, stream=LONG.options)
    assert long_after.column("status")[-2:] == ["unsealed"] * 2


def test_messages_that_overtake_the_first_sync_are_not_lost(decode):
    frames = [*LONG.messages(EPOCH, 2), *LONG.sync(EPOCH), *LONG.message(EPOCH + 2)]
    assert "1 ok, 3 body-ok, 8 not-synced; 0 lost" in decode(frames, stream=LONG.options).stdout


def test_a_body_is_not_paired_with_a_seal_of_the_next_recording(decode):
    log = candump(DETACHED.messages(0, 3)[:-1]) + candump(DETACHED.messages(2, 2)[1:])
    result = decode(log, "--counter", 0, "--joined", stream=DETACHED.options)
    assert result.column("status")[4:] == ["cut-off", "body-missing", "body-ok", "ok"]


@pytest.mark.parametrize("sender", [INLINE, FD_DETACHED], ids=["inline", "detached"])
def test_bad_padding_is_turned_away_and_spoils_nothing(decode, sender):
    first, *seal = sender.message(0)
    frames = [first, first[:-2] + "01", *seal]
    result = decode(frames, "--counter", 0, stream=sender.options)
    expected = ["body-ok", "bad-padding", "ok"] if seal else ["ok", "bad-padding"]
    assert result.column("status") == expected


def test_a_body_that_waits_too_long_lets_the_other_rows_pass(decode, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_HELD_ROWS", 3)
    body, seal = DETACHED.message(0)
    result = decode(
        [body, *["124#"] * 4, seal, body, *["124#"] * 4], "--counter", 0, stream=DETACHED.options
    )
    assert [(row["line"], row["status"]) for row in result.rows if row["data"]] == [
        *(("1", "body-ok"), ("6", "ok"), ("7", "cut-off"))
    ]
    assert list(map(int, result.column("line"))) == [2, 3, 4, 5, 1, 6, 8, 9, 10, 11, 7]


def test_a_log_that_becomes_unreadable_keeps_the_row_of_a_waiting_body(decode):
    log = candump(["555#"] * 1000 + started(DETACHED)[:-1]) + "0" * 20_000
    result = decode(log, stream=DETACHED.options)
    assert "longer than" in tool.cause_of(result)
    assert result.column("status") == [*["body-ok", "ok"] * 2, "cut-off"]


@every_sender
@pytest.mark.parametrize("by", ["a sync before", "a sync after", "the counter"])
def test_the_length_is_found(decode, sender, by):
    frames = sender.messages(EPOCH, 2)[1:] + sender.message(EPOCH + 2)
    options = ("--counter", EPOCH) if by == "the counter" else ()
    if not options:
        at = 0 if by == "a sync before" else len(frames) - len(sender.message(0))
        frames[at:at] = [*Sender(0x200).sync(EPOCH), *sender.sync(EPOCH + 2 * bool(at))]
    result = decode(["123#00112233445566", *frames], *options, stream=sender.options)
    assert f"has messages of {sender.length} bytes\n" in result.stdout
    assert delivered(result)[-1:] == payloads(sender, EPOCH + 2)


RIVAL = Sender(0x200)  # its last byte counts up in step with the seals'
WITH_RIVAL = [
    frame
    for n in range(3)
    for frame in (DETACHED.message(n)[0], *RIVAL.message(n), DETACHED.message(n)[1])
]
SEAL = ("--seal-id", "0x124")


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        (started(DETACHED), (), "a detached seal, mode aead and length 8: use --seal-id 0x124 --l"),
        (started(READABLE), (), "use --seal-id 0x124 --mode auth --length 8"),
        (started(LONG), ("--seal-id", "0x125"), "use --seal-id 0x124 --length 20"),
        (started(LONG), (*SEAL, "--length", 8), "use --length 20"),
        (started(LONG), (*SEAL, "--fd"), "use --length 20, without --fd"),
        (started(READABLE), SEAL, "use --mode auth --length 8"),
        (started(FD_DETACHED), SEAL, "use --fd --length 37"),
        (started(FD_DETACHED), ("--fd",), "use --seal-id 0x124 --length 37"),
        (started(INLINE), (), "use --fd --tag-bytes 8 --length 10"),
        (started(INLINE), ("--fd", "--tag-bytes", 4), "use --tag-bytes 8 --length 10"),
        (started(INLINE), ("--fd", "--length", 11), "use --length 10"),
        (started(INLINE), ("--fd", *SEAL), "--length 10, without --seal-id"),
        (started(Sender()), SEAL, "use --tag-bytes 3 --length 4, without --seal-id"),
        (started(DETACHED), ("--id", "0x124", "--seal-id", "0x123"), "--id 0x123 --seal-id 0x124"),
        (started(DETACHED), (*SEAL, "--key", "11" * 16), "nor does any sync: the key, the cipher"),
        (started(INLINE), ("--key", "11" * 16), "its frames are CAN FD's, so add --fd"),
        (started(DETACHED)[:2] + started(DETACHED)[2::2], (), "no frames like seals follow"),
        (started(READABLE)[2::2], SEAL, "there is no seal on 0x124: --seal-id is wrong, or the"),
        (started(DETACHED)[3::2], SEAL, "but no body on 0x123"),
        (started(DETACHED)[2:], (), "frames like seals follow its own on 0x124: see --seal-id"),
        (started(DETACHED)[2:], SEAL, "--counter FIRST"),
        (started(DETACHED)[2:], (*SEAL, "--counter", 0), "the mode (aead) or --counter is wrong"),
        (started(INLINE)[2:], ("--counter", EPOCH), "verify with CAN FD frames with a tag of 8"),
        (started(INLINE)[:2], (), "if its frames are CAN FD's, see --fd"),
        (WITH_RIVAL, ("--counter", 0), "use --seal-id 0x124 --length 8"),
        (DETACHED.sync(0) + WITH_RIVAL, (), "use --seal-id 0x124 --length 8"),
        (DETACHED.sync(0) + WITH_RIVAL, ("--seal-id", "0x200"), "use --seal-id 0x124 --length 8"),
        (WITH_RIVAL + DETACHED.sync(999), (), "the seals may also be on 0x124"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_says_why_nothing_verifies(decode, tmp_path, frames, options, cause):
    result = decode(frames, *options, "--plain", tmp_path / "plain.log")
    assert cause in tool.cause_of(result)
    assert result.stderr.count("\n") == 1
    assert not any(result.column("payload"))


def trc(messages):
    lines = [";$FILEVERSION=2.1"]
    for number, each in enumerate(messages, 1):
        digits = f"{each.arbitration_id:0{8 if each.is_extended_id else 4}X}"
        kind, dlc = "FB" if each.is_fd else "DT", can.util.len2dlc(each.dlc)
        lines.append(f"{number} {number}.0 {kind} 1 {digits} Rx - {dlc} {each.data.hex(' ')}")
    return lines


def screen(messages):
    for each in messages:
        digits = f"{each.arbitration_id:0{8 if each.is_extended_id else 3}X}"
        yield f"can0 {digits} [{each.dlc:0{1 + each.is_fd}}] {each.data.hex(' ')}"


def converted_asc(messages):
    yield "base hex"
    for each in messages:
        digits = f"{each.arbitration_id:X}{'x' * each.is_extended_id}"
        yield f"1.0 1 {digits} Rx d {can.util.len2dlc(each.dlc):x} {each.data.hex(' ')}"


def savvycan(messages):
    yield "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8"
    for each in messages:
        identifier = f"{each.arbitration_id:08X},{each.is_extended_id}"
        yield f"1000,{identifier},Rx,0,{each.dlc},{each.data.hex(',')},"


def canedge(messages):
    yield "TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;Dir;EDL;BRS;DataBytes"
    for each in messages:
        identifier = f"{each.arbitration_id:X};{each.is_extended_id:d}"
        sizes = f"{can.util.len2dlc(each.dlc)};{each.dlc}"
        yield f"1.5;1;{identifier};{sizes};0;{each.is_fd:d};{each.is_fd:d};{each.data.hex()}"


def asammdf(messages):
    """Each row's list has room for the longest frame, and wraps."""
    yield "timestamps,BusChannel,ID,IDE,DLC,DataLength,DataBytes,EDL"
    for each in messages:
        numbers = textwrap.fill(" ".join(f"{n:3}" for n in each.data.ljust(64, b"\0")), 72)
        identifier = f"{each.arbitration_id},{each.is_extended_id:d}"
        sizes = f"{can.util.len2dlc(each.dlc)},{each.dlc}"
        yield f'1.5,1,{identifier},{sizes},"[{numbers}]",{each.is_fd:d}'


@pytest.mark.parametrize(
    "form",
    ["log", "asc", "blf", "csv", "mf4", trc, screen, converted_asc, savvycan, canedge, asammdf],
)
def test_every_format_that_holds_fd_frames_is_decoded(decode, tmp_path, form):
    sender = WholeSender(length=64, fd=True)
    messages = [message_of(frame, 1 + n) for n, frame in enumerate(started(sender, 2))]
    if form == "mf4":
        pytest.importorskip("asammdf")
    if isinstance(form, str):
        with can.Logger(tmp_path / f"a.{form}") as writer:
            for message in messages:
                writer.on_message_received(message)
        log = (tmp_path / f"a.{form}").read_bytes()
    else:
        log = "\n".join(form(messages))
    result = decode(log, stream=sender.options)
    assert (result.column("status"), result.stderr) == (["body-ok", "ok"] * 2, "")
    assert delivered(result) == payloads(sender, EPOCH, EPOCH + 1)


def test_a_spreadsheet_may_drop_the_zeros_of_a_long_frame(read):
    heading = next(canedge([]))
    (frame,), _ = read(f"{heading}\n1.5;1;123;0;9;12;0;1;1;512")
    assert frame.data == bytes(10) + b"\x05\x12"


def test_a_wrapped_row_that_is_cut_costs_only_itself(read):
    heading, row = asammdf([message_of(FD_DETACHED.message(0)[0])])
    cut = row.rpartition("\n")[0]
    frames, warnings = read("\n".join([heading, cut, row, cut]))
    assert [(each.line, each.dlc) for each in frames] == [(5, 48)]
    assert [each.split(", ")[1].partition(":")[0] for each in warnings] == ["line 2", "line 9"]


ENDS = {"sender": "board", "receivers": ["pc"]}
FAST = WholeSender(0x300, length=10, seal_id=None, fd=True)
SHORT = Sender(0x400)
DBC = """VERSION ""
BU_: A
BO_ 291 Long: 20 A
 SG_ Last : 144|16@1+ (1,0) [0|65535] "" A
"""


@pytest.fixture
def network(tmp_path):
    return write_network(
        tmp_path / "bus.toml",
        {"name": "Long", "id": 0x123, "length": 20, "seal_id": 0x124, **ENDS},
        {"name": "Fast", "id": 0x300, "length": 10, "fd": True, **ENDS},
        {"name": "Short", "id": 0x400, "length": 4, **ENDS},
    )


def test_a_network_gives_rows_in_order_signals_and_a_plain_log(decode, network, tmp_path):
    *body, seal = LONG.message(EPOCH)
    frames = [*LONG.sync(EPOCH), *FAST.sync(EPOCH), *SHORT.sync(EPOCH), *body]
    frames += [*FAST.message(EPOCH), "555##3" + "11" * 12, *SHORT.message(EPOCH), seal, *body]
    (tmp_path / "bus.dbc").write_text(DBC)
    options = ("--dbc", tmp_path / "bus.dbc", "--plain", tmp_path / "plain.log")
    result = decode(frames, *options, stream=("--network", network))
    assert result.column("stream") == ["Long"] * 3 + ["Fast", "Short"] + ["Long"] * 4
    (signals,) = [row for row in result.rows if row["signals"]]
    assert (signals["can_id"], signals["status"]) == ("0x124", "ok")
    assert (
        json.loads(signals["signals"])["Last"] == struct.unpack("<H", LONG.payload(EPOCH)[18:])[0]
    )
    with can.CanutilsLogReader(tmp_path / "plain.log") as reader:
        plain = [(each.arbitration_id, each.is_fd, bytes(each.data)) for each in reader]
    assert plain == [
        (0x300, True, FAST.payload(EPOCH) + bytes(2)),
        (0x555, True, b"\x11" * 12),
        (0x400, False, SHORT.payload(EPOCH)),
        (0x123, True, LONG.payload(EPOCH)),
    ]
    by_seal = decode(frames, "--id", "0x124", stream=("--network", network))
    assert set(by_seal.column("stream")) == {"Long"}


@pytest.mark.parametrize(
    ("sender", "options", "settings"),
    [
        (LONG, (), {}),
        (LONG, ("--data-bitrate", 4_000_000), {"fd": True, "data_bitrate": 4_000_000}),
        (INLINE, (), {"fd": True}),
        (INLINE, ("--bitrate", 250_000), {"bitrate": 250_000, "fd": True, "data_bitrate": 2e6}),
    ],
)
def test_a_live_bus_is_opened_for_fd_when_it_needs_it(listen, sender, options, settings):
    result = listen(started(sender), *sender.options, *options)
    assert result.settings == settings
    assert result.column("status") == statuses(sender, "body-ok", "ok") * 3


def test_any_fd_stream_of_a_network_makes_its_bus_fd(listen, network):
    result = listen(started(SHORT), "--network", network, "--id", "0x400")
    assert result.settings == {"bitrate": 500_000, "fd": True, "data_bitrate": 2_000_000}


def test_on_a_live_bus_a_waiting_body_holds_no_row_up_for_long(listen, tmp_path):
    body, seal = DETACHED.message(EPOCH + 1)
    so_far = []

    def look():
        so_far.extend(row["status"] for row in tool.rows(tmp_path / "live.csv"))

    script = [*started(DETACHED, 1), body, "124#", 12, look, seal, body]
    result = listen(script, *DETACHED.options)
    assert so_far == ["body-ok", "ok", "wrong-length"]
    assert result.column("status") == [*so_far, "body-ok", "ok", "unsealed"]
    stopped = listen(started(DETACHED), *DETACHED.options, "--frames", 5)
    assert stopped.column("status") == ["body-ok", "ok", "cut-off"]


def test_a_bus_that_fails_while_the_length_is_sought_keeps_its_rows(listen):
    def fail():
        raise can.CanOperationError("unplugged")

    result = listen([*LONG.message(0), fail], *LONG.options)
    assert "the bus failed after 4 frames" in tool.cause_of(result)
    assert result.column("status") == ["not-synced"] * 4
