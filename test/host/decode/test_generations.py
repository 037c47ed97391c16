"""`canseal decode` across rotations and with several key files, on the model's traffic."""

from dataclasses import replace

import can
import pytest

from canseal.decode import live
from canseal.decode.syncs import SyncVerifier
from support import tool
from support.traffic import ASCON, EPOCH, SecOcSender, Sender, write_key, write_network
from support.whole_model import WholeSender

KEYS = [bytes([0xA0 + n]) * 16 for n in range(4)]
G0, G1, G2, G3 = (Sender(key=key) for key in KEYS)
JUNK = "123#0011223344556605"


def write_rotated(path, settled, *, unfinished=False, cipher=ASCON):
    def entry(number):
        return f'generation = {number}\nkey = "{KEYS[number].hex()}"\n'

    text = f'format = 2\ncipher = "{cipher}"\n{entry(settled)}'
    if unfinished:
        text += f'[next]\n{entry(settled + 1)}phase = "use"\nholders = [1]\n'
    draft = path.with_suffix(".new")
    draft.write_text(text + "".join(f"[[retired]]\n{entry(n)}" for n in range(settled)))
    draft.chmod(0o600)
    return draft.replace(path)


def started(sender, first=EPOCH, count=2):
    return [*sender.sync(first), *sender.messages(first, count)]


@pytest.fixture
def stream(tmp_path):
    """Generations 0 and 1 are retired, 2 is settled and 3 is the next."""
    return ("--key-file", write_rotated(tmp_path / "bus.key", 2, unfinished=True), "--id", "0x123")


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize("has_sync", [True, False])
def test_a_log_of_any_generation_decodes(decode, stream, number, has_sync):
    frames = started(Sender(key=KEYS[number]))
    result = decode(
        *([frames] if has_sync else [frames[2:], "--counter", EPOCH]),
        stream=stream,
    )
    assert result.column("status") == ["ok"] * 2
    assert result.stdout.endswith(f"; 2 ok under generation {number}\n")
    assert ("now retired: if the key was replaced because" in result.stderr) == (number < 2)


@pytest.mark.parametrize("data_first", [True, False])
@pytest.mark.parametrize(
    ("sender", "options"),
    [
        (Sender(), ()),
        (Sender(length=8), ("--length", 8)),
        (WholeSender(), ("--seal-id", "0x124")),
        (WholeSender(length=10, seal_id=None, fd=True), ("--fd",)),
        (SecOcSender(), ("--profile", "secoc-1", "--data-id", 0x456)),
    ],
)
def test_a_log_spans_rotations_with_nothing_lost(decode, stream, sender, options, data_first):
    write_rotated(stream[1], 2, unfinished=True, cipher=sender.cipher)
    step = 2 if sender == Sender(length=8) else 1
    frames, counter, counters = [], EPOCH, []
    for key in KEYS:
        each = replace(sender, key=key)
        sync, early, late = each.sync(counter), each.message(counter), each.message(counter + step)
        frames += [*early, *sync, *late] if data_first and counters else [*sync, *early, *late]
        counters += [counter, counter + step]
        counter += 2 * step + 2
    result = decode(frames, *options, stream=stream)
    payloads = [row["payload"] for row in result.rows if row["status"] == "ok"]
    assert payloads == [sender.payload(each).hex().upper() for each in counters]
    generations = ", ".join(f"2 ok under generation {n}" for n in range(4))
    assert result.stdout.endswith(f"; 0 lost, 0 resets; {generations}\n")


@pytest.mark.parametrize("sync", [[], G1.sync(EPOCH + 4)])
def test_frames_that_are_lost_at_a_rotation_count(decode, stream, sync):
    result = decode([*started(G0), *sync, *G1.message(EPOCH + 7)], stream=stream)
    assert "3 ok; 3 lost" in result.stdout


def test_a_sync_crosses_several_generations(decode, stream):
    result = decode([*started(G0), *started(G3, EPOCH + 8)], stream=stream)
    assert (
        "4 ok; 0 lost, 0 resets; 2 ok under generation 0, 2 ok under generation 3" in result.stdout
    )


def test_an_older_generation_is_refused_once_a_newer_has_verified(decode, stream):
    thief = [*G1.message(EPOCH + 6), *started(G1, EPOCH + 50), *started(G1)]
    frames = [*started(G1), *started(G2, EPOCH + 4), *thief, *G2.message(EPOCH + 6)]
    result = decode(frames, stream=stream)
    assert result.column("status") == ["ok"] * 4 + ["bad-tag"] * 5 + ["ok"]
    assert "2 syncs had the outdated generation 1" in result.stderr


@pytest.mark.parametrize("pushed", [EPOCH + 5000, (1 << 48) - 2])
def test_a_counter_pushed_up_under_the_old_key_does_not_block_the_new(decode, stream, pushed):
    frames = [*started(G1, pushed), *G2.message(EPOCH), *started(G2, EPOCH + 1)]
    result = decode([*frames, *G2.message(EPOCH + 4)], stream=stream)
    assert result.column("status")[3:] == ["ok"] * 3
    assert "; 1 lost" in result.stdout


def test_a_rotation_between_two_halves_joins_none(decode, stream):
    old, new = (Sender(length=8, key=key).message(EPOCH + 2) for key in KEYS[:2])
    frames = [*Sender(length=8, key=KEYS[0]).sync(EPOCH + 2), old[0], new[1]]
    result = decode(frames, "--length", 8, stream=stream)
    assert result.column("status") == ["first-half", "half-missing"]


def test_only_joined_recordings_go_back_to_an_older_generation(decode, stream):
    log = "".join(
        f"({10 + n}.000000) can0 {frame}\n"
        for sender, first in ((G2, EPOCH + 9), (G0, EPOCH))
        for n, frame in enumerate(started(sender, first))
    )
    assert decode(log, stream=stream).column("status") == ["ok"] * 2 + ["bad-tag"] * 2
    joined = decode(log, "--joined", stream=stream)
    assert "4 ok; 0 lost, 0 resets, 1 restart; 2 ok under generation 2, 2 ok" in joined.stdout


@pytest.mark.parametrize(
    ("sender", "guesses"), [(G0, ", 5 more guesses under other keys"), (G3, "")]
)
def test_a_forged_frame_gets_one_more_guess_at_most(decode, stream, sender, guesses):
    result = decode([*started(sender), *[JUNK] * 5], stream=stream)
    assert f"5 bad-tag; 0 lost, 0 resets{guesses};" in result.stdout


def test_other_streams_syncs_are_tried_under_one_key(decode, stream, monkeypatch):
    tries, verifies = [], SyncVerifier.verifies
    monkeypatch.setattr(SyncVerifier, "verifies", lambda *a: tries.append(a) or verifies(*a))
    decode([*started(G2), *Sender(0x200).sync(7) * 10], stream=stream)
    assert len(tries) == 11


def test_an_old_log_gets_advice_on_its_settings(decode, stream):
    result = decode(started(replace(G0, mode="auth")), stream=stream)
    assert "its syncs show that it has mode auth" in tool.cause_of(result)


def test_orders_and_replies_are_counted_and_harm_nothing(decode):
    order, reply = (0xFE << 21 | channel << 10 | 0x302 for channel in (0x123, 0x123 ^ 0x7FF))
    head, tail = Sender().sync(EPOCH)
    between = [f"{order:08X}#0001123400010203", f"{reply:08X}#1001000001000000"]
    result = decode([head, *between, tail, *Sender().messages(EPOCH, 2)])
    assert result.stdout == (
        "read 6 frames, of which 2 key management frames\n0x123: 2 frames: 2 ok; 0 lost, 0 resets\n"
    )
    assert result.stderr == ""


def test_seal_uses_the_settled_key(run, stream):
    result = run("seal", *stream, "--counter", 5, G2.payload(5).hex())
    assert result.stdout.split() == G2.message(5)


@pytest.fixture
def listen(run, tmp_path, monkeypatch):
    """Plays frames to a live run. A function among them runs before the next frame is read."""

    def call(*script):
        steps = iter(script)

        class Player(can.BusABC):
            def __init__(self):
                super().__init__("x")

            def send(self, *_):
                raise AssertionError("decode only listens")

            def _recv_internal(self, timeout):
                while callable(step := next(steps)):
                    step()
                digits, data = step.split("#")
                identifier = {"arbitration_id": int(digits, 16), "is_extended_id": len(digits) > 3}
                return can.Message(**identifier, data=bytes.fromhex(data)), False

        monkeypatch.setattr(live, "connect", lambda *_: Player())
        monkeypatch.setattr(live, "_WAKE_SECONDS", 0)
        out, frames = tmp_path / "out.csv", sum(not callable(step) for step in script)
        options = ("--key-file", tmp_path / "bus.key", "--id", "0x123", "--frames", frames)
        result = run("decode", "--interface", "x", "--channel", "x", *options, "--out", out)
        result.rows = tool.rows(out)
        return result

    return call


def test_a_live_run_follows_rotations(listen, tmp_path):
    path = write_key(tmp_path / "bus.key", key=KEYS[0])
    result = listen(
        *started(G0),
        lambda: write_rotated(path, 0, unfinished=True),
        *G1.messages(EPOCH + 4, 2),
        lambda: write_rotated(path, 2),
        *started(G2, EPOCH + 8),
    )
    assert result.column("status") == ["ok"] * 6
    assert "0 lost" in result.stdout
    assert result.stdout.endswith("2 ok under generation 1, 2 ok under generation 2\n")


def test_a_live_run_drops_a_key_that_is_retired_meanwhile(listen, tmp_path):
    path = write_key(tmp_path / "bus.key", key=KEYS[0])
    result = listen(
        *started(G0),
        lambda: write_rotated(path, 1),
        "7FF#00",
        *G0.message(EPOCH + 2),
        *started(G0, EPOCH + 9),
        *started(G1, 40),
    )
    assert result.column("status") == ["ok"] * 2 + ["bad-tag"] * 3 + ["ok"] * 2


def test_a_live_run_refuses_a_retired_key_and_says_so(listen, stream):
    result = listen(*started(G1))
    assert result.column("status") == ["not-synced"] * 2
    assert "1 sync had the outdated generation 1" in tool.cause_of(result)


def test_a_live_run_outlives_a_damaged_key_file(listen, stream):
    result = listen(lambda: stream[1].write_text("oops"), *started(G2))
    assert result.column("status") == ["ok"] * 2
    assert result.stderr.count("the keys stay as they were") == 1


@pytest.fixture
def two_groups(tmp_path):
    ends = {"length": 4, "sender": "board", "receivers": ["pc"]}
    mac = {"key_file": "mac.key", "cipher": "chaskey-12"}
    streams = ({"name": "Brake", "id": 0x123, **ends}, {"name": "Heat", "id": 0x200, **ends, **mac})
    path = write_network(tmp_path / "bus.toml", *streams)
    write_rotated(tmp_path / "bus.key", 1)
    write_key(tmp_path / "mac.key", "chaskey-12", KEYS[3])
    heat = Sender(0x200, mode="auth", cipher="chaskey-12", key=KEYS[3])
    return [*started(G0), *started(heat), *started(G1, EPOCH + 4)], ("--network", path)


def test_each_group_of_a_node_has_its_own_keys(decode, two_groups):
    frames, options = two_groups
    assert decode(frames, stream=options).stdout.splitlines()[1:] == [
        "Brake (0x123): 4 frames: 4 ok; 0 lost, 0 resets; "
        "2 ok under generation 0, 2 ok under generation 1",
        "Heat (0x200): 2 frames: 2 ok; 0 lost, 0 resets",
    ]


def test_a_missing_key_file_leaves_its_streams_out(decode, two_groups, tmp_path):
    frames, options = two_groups
    (tmp_path / "bus.key").unlink()
    result = decode(frames, "--plain", tmp_path / "plain", stream=options)
    assert (result.returncode, result.column("stream")) == (0, ["Heat"] * 2)
    assert "bus.key, so the output leaves out 'Brake'" in result.stderr
    assert " 123#" not in (tmp_path / "plain").read_text()
    assert "bus.key" in tool.cause_of(decode(frames, "--id", "0x123", stream=options))
