"""SecureBus and its state file, on python-can's virtual bus."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import can
import pytest

from canseal.bus import Membership, SecureBus, UnsecuredMessage, VerifiedMessage, create_state
from canseal.common import private_files
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.epochs import LAST_EPOCH
from canseal.model.spec import SecOc, Spec
from support.control_model import Audit
from support.frame_model import TEST_KEY
from support.pc_node import stored_epoch
from support.traffic import CMAC, EPOCH, Sender, write_key

OUT = {"name": "Out", "id": 0x120, "length": 8, "sender": "pc", "receivers": ["board"]}
BACK = {"name": "Back", "id": 0x121, "length": 8, "sender": "board", "receivers": ["pc"]}
FOREIGN = {"name": "Foreign", "id": 0x122, "length": 8, "sender": "third", "receivers": ["board"]}
WAIT = 30
FIRST = (
    32_769  # node 2's first epoch, as `provision` gives it; turning a seed into format 2 spends it
)


def message(can_id=0x120, data=bytes(8), kind=can.Message, **more):
    return kind(arbitration_id=can_id, is_extended_id=can_id > 0x7FF, data=data, **more)


def drained(tap):
    return list(iter(lambda: tap.recv(0), None))


def audit(frames):
    digits = {False: "{:03X}", True: "{:08X}"}
    names = (digits[each.is_extended_id].format(each.arbitration_id) for each in frames)
    lines = map("(0.0) can0 {}#{}".format, names, (each.data.hex().upper() for each in frames))
    return Audit(TEST_KEY, 8).follow(lines)


@pytest.fixture
def node(member):
    return member(OUT, BACK, FOREIGN)


def test_nodes_talk_both_ways_across_restarts_and_repeat_no_nonce(node, join, wire, until):
    tap = wire()
    board = join(wire(), node("board"))
    for start in range(3):
        with join(wire(), node("pc")) as pc:
            until(lambda pc=pc: pc.synced("Back") and board.synced("Out"))
            pc.send(message(data=bytes([start]) * 8))
            board.send(message(0x121, b"answered"))
            got = board.recv(WAIT)
            assert type(got) is VerifiedMessage
            assert (got.stream, got.arbitration_id, got.data) == ("Out", 0x120, bytes([start]) * 8)
            assert pc.recv(WAIT).data == b"answered"
    board.shutdown()
    epochs = [counter >> 24 for counter in audit(drained(tap)).counters[0x120]]
    assert epochs == [FIRST + 1 + start for start in (0, 0, 1, 1, 2, 2)]


@pytest.mark.parametrize("place", [0, 10, 20])
def test_streams_on_another_key_starve_no_healthy_one(join, wire, until, tmp_path, place):
    key, other_key = write_key(tmp_path / "key"), write_key(tmp_path / "other", key=bytes(16))
    strange = {f"Strange{n}": Spec(0x200 + n) for n in range(20)}
    healthy = {"Healthy": Spec(0x120)}
    receives = list(strange.items())
    receives[place:place] = healthy.items()
    stranger = join(wire(), Membership(3, other_key, sends=strange))
    board = join(wire(), Membership(1, key, sends=healthy))
    pc = join(wire(), Membership(2, key, receives=dict(receives)))

    def make_them_all_ask():
        for spec in strange.values():
            stranger.send(message(spec.can_id, bytes(4)))

    until(lambda: make_them_all_ask() or pc.synced("Healthy"))
    for number in range(600):
        if number % 20 == 0:
            make_them_all_ask()
        board.send(message(data=number.to_bytes(4)))
        assert pc.recv(WAIT).data == number.to_bytes(4)
    assert pc.diagnose("Healthy", WAIT).name == "delivering"
    until(lambda: {pc.diagnose(name).name for name in strange} == {"another-key"})


def test_a_second_sender_is_named_and_stops_no_other_stream(node, join, wire, until, caplog):
    true = replace(node("board"), sends={**node("board").sends, "More": Spec(0x130)})
    board = join(wire(), true)
    pc = join(wire(), replace(node("pc"), receives=true.sends))
    until(lambda: pc.synced("Back") and pc.synced("More"))
    join(wire(), replace(node("board"), number=3)).shutdown()  # from a higher epoch

    until(lambda: board.send(message(0x121)) or caplog.messages)
    (warning,) = caplog.messages
    assert "stream 'Back': a second sender" in warning
    assert not pc.synced("Back")
    assert pc.diagnose("Back").name == "second-sender"
    assert "change the key" in str(pc.diagnose("Back"))

    def more_arrives():
        board.send(message(0x130, b"more"))
        return pc.recv(0.1)

    assert until(more_arrives).stream == "More"
    pc.shutdown()
    pc = join(wire(), node("pc"))
    until(lambda: pc.synced("Back"))
    board.send(message(0x121, b"restored"))
    assert pc.recv(WAIT).data == b"restored"


def test_a_diagnosis_follows_the_sender(node, join, wire, until):
    pc = join(wire(), node("pc"))
    assert pc.diagnose("Back").name == "no-sender"
    board = join(wire(), node("board"))
    until(lambda: pc.synced("Back"))
    board.send(message(0x121))
    assert pc.recv(WAIT)
    assert pc.diagnose("Back", WAIT).name == "delivering"
    until(lambda: pc.diagnose("Back", 0.05).name == "silent")
    for arguments, cause in ((["Out"], "no stream 'Out'"), (["Back", -1], "not -1")):
        with pytest.raises(CanSealError, match=cause):
            pc.diagnose(*arguments)
    pc.shutdown()
    with pytest.raises(CanSealError, match="shut down"):
        pc.diagnose("Back")


def test_a_stream_that_is_added_late_waits_for_the_next_start(node, join, wire):
    tap, member = wire(), node("pc")
    pc = join(wire(), member)
    member.sends["Late"], member.receives["Later"] = Spec(0x130, length=8), Spec(0x131)
    with pytest.raises(CanSealError, match="sends no stream"):
        pc.send(message(0x130))
    with pytest.raises(CanSealError, match="receives no stream"):
        pc.synced("Later")
    pc.shutdown()
    for _ in range(2):
        with join(wire(), member) as pc:
            pc.send(message(0x130))
    epochs = [counter >> 24 for counter in audit(drained(tap)).counters[0x130]]
    assert epochs == [FIRST + 2] * 2 + [FIRST + 3] * 2


def test_two_nodes_share_neither_a_bus_nor_a_state_file(node, join, wire, until):
    bus, spare = wire(), wire()
    pc = join(bus, node("pc"))
    with pytest.raises(CanSealError, match="another SecureBus reads"):
        join(bus, node("board"))
    with pytest.raises(CanSealError, match=r"2\.state is in use by another SecureBus"):
        join(spare, node("pc"))
    # Neither refusal has kept anything, or harmed the node that runs.
    board = join(spare, node("board"))
    until(lambda: pc.synced("Back"))
    board.send(message(0x121, b"unharmed"))
    assert pc.recv(WAIT).data == b"unharmed"


@pytest.mark.parametrize("asker", [0, 3], ids=["sync", "answer"])
@pytest.mark.parametrize(("head_at", "tail_at"), [(0, 1), (0, 4), (1, 1), (1, 3), (4, 4)])
def test_data_may_overtake_a_sync(node, join, wire, asker, head_at, tail_at):
    sender, tap = Sender(0x121, length=8), wire()
    pc = join(wire(), node("pc"), listen_only=True)
    named = EPOCH + (4 if asker else 2)  # an answer spends a message's counters
    frames, (head, tail) = sender.messages(named, 3), sender.sync(named, asker)
    frames.insert(tail_at, tail)
    frames.insert(head_at, head)
    for frame in (*sender.sync(EPOCH), *sender.message(EPOCH), *frames):
        digits, data = frame.split("#")
        tap.send(message(int(digits, 16), bytes.fromhex(data)))
    for counter in (EPOCH, named, named + 2, named + 4):
        assert pc.recv(WAIT).data == sender.payload(counter)
    assert pc.diagnose("Back", WAIT).name == "delivering"
    assert set(pc.drops()) <= {"stale-sync"}


def test_threads_may_send_at_once(node, join, wire, until):
    board, pc = join(wire(), node("board")), join(wire(), node("pc"))
    until(lambda: board.synced("Out"))
    payloads = [n.to_bytes(8, "big") for n in range(400)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: pc.send(message(data=data)), payloads))
    assert sorted(bytes(board.recv(WAIT).data) for _ in payloads) == payloads


@pytest.mark.parametrize("unsecured", ["drop", "mark"])
def test_only_verified_messages_pass_for_verified(node, join, wire, until, unsecured):
    tap, board = wire(), join(wire(), node("board"))
    pc = join(wire(), node("pc"), unsecured=unsecured)
    until(lambda: pc.synced("Back"))
    board.send(message(0x121, b"original"))
    assert pc.recv(WAIT).data == b"original"
    recorded = [each for each in drained(tap) if each.arbitration_id == 0x121]
    strays = [message(0x121, b"forged!!"), message(0x121, is_fd=True), message(0x122), message()]
    for frame in (*recorded, *strays, message(0x500, b"plain", VerifiedMessage)):
        tap.send(frame)
    board.send(message(0x121, b"the last"))
    if unsecured == "mark":
        plain = pc.recv(WAIT)
        assert (type(plain), plain.arbitration_id, plain.data) == (
            UnsecuredMessage,
            0x500,
            b"plain",
        )
    # Failures use up the node's guesses, so the next true message may be dropped too.
    while (got := pc.recv(0.15)) is None:
        assert sum(pc.drops().values()) < 200
        board.send(message(0x121, b"the last"))
    assert (type(got), got.data) == (VerifiedMessage, b"the last")
    assert pc.drops()["fd-frame"] == 1


def test_nothing_leaves_in_clear_by_mistake(node, join, wire):
    tap, pc = wire(), join(wire(), node("pc"))
    for wrong, cause in (
        (message(0x500), "no stream on the standard identifier 0x500"),
        (can.Message(arbitration_id=0x120, data=bytes(8)), "check is_extended_id"),
        (message(0x121), "no stream"),
        (message(data=b"short"), "8 bytes, not 5"),
        (message(is_fd=True), "cannot be secured"),
        (message(0x122, kind=UnsecuredMessage), "secured or a control"),
        (message(0x1FC00100, kind=UnsecuredMessage), "secured or a control"),
        (UnsecuredMessage(arbitration_id=0x120, is_extended_id=None), "secured or a control"),
        (UnsecuredMessage(arbitration_id=0x921, is_extended_id=False), "fit in 11 bits"),
        (UnsecuredMessage(arbitration_id=-1, is_extended_id=False), "fit in 11 bits"),
        (message(0x3FC00100, kind=UnsecuredMessage), "fit in 29 bits"),
    ):
        with pytest.raises(can.CanOperationError, match=cause):
            pc.send(wrong)
    pc.send(message(0x500, b"plain", UnsecuredMessage))
    assert [each.data for each in drained(tap) if not each.is_extended_id] == [b"plain"]


def test_a_listener_is_silent_and_takes_the_next_sync(node, join, wire):
    tap, pc = wire(), join(wire(), node("pc"), listen_only=True)
    with pytest.raises(CanSealError, match="listen-only"):
        pc.send(message())
    board = join(wire(), node("board"))
    board.send(message(0x121, b"overhear"))
    assert pc.recv(WAIT).data == b"overhear"
    assert not [each for each in drained(tap) if each.arbitration_id & 0x1FC000FF == 0x1FC00002]


def test_the_epoch_is_on_the_disk_before_any_frame(node, join, wire, tmp_path, monkeypatch):
    bus, state, seen = wire(), tmp_path / "2.state", []
    monkeypatch.setattr(bus, "send", lambda *_: seen.append(stored_epoch(state)))
    join(bus, node("pc")).shutdown()
    assert set(seen) == {FIRST + 1}
    assert state.stat().st_mode & 0o777 == 0o600

    def full(*_):
        raise CanSealError("the disk is full")

    monkeypatch.setattr(private_files, "replace", full)
    tap = wire()
    with pytest.raises(CanSealError, match="disk is full"):
        join(wire(), node("pc"))
    assert drained(tap) == []


def test_a_second_process_is_refused_and_a_forked_one_too(node, join, wire, tmp_path, monkeypatch):
    pc = join(wire(), node("pc"))
    (tmp_path / "link").symlink_to("2.state")
    script = (
        "import can; from canseal.bus import *; "
        "SecureBus(can.Bus('x', 'virtual'), Membership.load('bus.toml', 'pc'), 'link')"
    )
    command = [sys.executable, "-c", script]
    other = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert "link is in use" in other.stderr
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: 0)
        with pytest.raises(CanSealError, match="forked"):
            pc.send(message())


def test_a_lost_state_file_is_not_silently_made_again(node, join, wire, tmp_path):
    pc, state = node("pc"), tmp_path / "2.state"
    join(wire(), pc).shutdown()
    with pytest.raises(CanSealError, match="never overwritten"):
        create_state(pc, state, epoch=50)
    state.unlink()
    with pytest.raises(CanSealError, match="there is no state file"):
        SecureBus(wire(), pc, state)
    safe = FIRST + 1_000_000
    for epoch in (None, 2, FIRST):
        with pytest.raises(CanSealError, match=f"repeat nonces.* replace=True.* epoch={safe},"):
            create_state(pc, state, epoch)
    create_state(pc, state, epoch=safe)
    join(wire(), pc).shutdown()
    assert stored_epoch(state) == safe + 1
    assert key_file.read(pc.key_file).given == {2: safe}


@pytest.mark.parametrize(("above", "starts"), [(1, 10**6), (10**6, 10**6), (10**6 + 1, 10**6 + 1)])
def test_a_used_number_starts_a_lifetime_higher(above, starts, node, tmp_path, caplog):
    pc = node("pc")
    create_state(pc, tmp_path / "old")
    create_state(pc, tmp_path / "new", epoch=FIRST + above)
    assert stored_epoch(tmp_path / "new") + 1 == FIRST + starts
    assert key_file.read(pc.key_file).given == {2: FIRST + starts}
    assert (f"starts at {FIRST + starts}" in caplog.text) == (above < starts)
    with pytest.raises(CanSealError, match="repeat nonces"):
        create_state(pc, tmp_path / "third", epoch=FIRST + above)


def test_only_a_new_key_is_offered_when_no_safe_epoch_is_left(node, tmp_path):
    create_state(node("pc"), tmp_path / "old", epoch=LAST_EPOCH - 10)
    with pytest.raises(CanSealError, match=r"No epochs are left.* --without pc"):
        create_state(node("pc"), tmp_path / "new", epoch=LAST_EPOCH)


def test_a_blocked_sync_does_not_hold_a_send_past_its_timeout(node, join, wire, monkeypatch):
    bus, timeouts = wire(), []
    pc = join(bus, node("pc"))
    blocked, freed = threading.Event(), threading.Event()

    def stuck(_, timeout):
        timeouts.append(timeout)
        blocked.set()
        freed.wait(WAIT)

    monkeypatch.setattr(bus, "send", stuck)
    try:
        assert blocked.wait(WAIT)
        for each in (message(), message(0x500, kind=UnsecuredMessage)):
            with pytest.raises(can.CanOperationError, match="timed out"):
                pc.send(each, timeout=0.01)
        assert timeouts == [0.02]
    finally:
        freed.set()
    pc.send(message(), timeout=WAIT)
    first, *_, last = [each for each in timeouts if each > 1]
    assert WAIT > first > last, "the frames share one timeout"


@pytest.mark.parametrize("version", [1, 2])
def test_a_state_file_that_is_not_right_is_refused(version, node, wire, tmp_path):
    pc, state = node("pc"), tmp_path / "state"
    create_state(pc if version == 2 else replace(pc, origin=None), state)
    good = state.read_text()

    def refusal(text, membership=pc):
        state.write_text(text)
        with pytest.raises(CanSealError) as error:
            SecureBus(wire(), membership, state)
        assert TEST_KEY.hex() not in str(error.value)
        assert state.read_text() == text
        return str(error.value)

    assert "later format" in refusal(good.replace(f'"format": {version}', '"format": 3'))
    assert "node 1" in refusal(good, node("board"))
    (tmp_path / "other").mkdir()
    other = replace(pc, key_file=write_key(tmp_path / "other" / "bus.key", key=bytes(16)))
    assert "another key" in refusal(good, other)
    unbounded = good.replace('"node": 2', '"node": Infinity')
    for text in ("", "[]", "[" * 4000, good.replace("ffff", "fffe", 1), unbounded):
        assert "damaged" in refusal(text)
    for at in range(0, len(good), 7):
        assert str(state) in refusal(good[:at] + "~" + good[at + 1 :])
    state.chmod(0o644)
    assert "chmod 600" in refusal(good)


def test_weak_ciphers_need_consent(wire, tmp_path):
    def open_with(cipher, **options):
        key = write_key(tmp_path / cipher, cipher)
        pc = Membership(2, key, sends={"Out": Spec(0x120)})
        return SecureBus(wire(), pc, tmp_path / "missing", **options)

    with pytest.raises(CanSealError, match="aes-128-gcm is for benchmarks only"):
        open_with("aes-128-gcm")
    with pytest.raises(CanSealError, match="no state file"):
        open_with("aes-128-gcm", accept_weak_tag=True)
    with pytest.raises(CanSealError, match="romulus-m works only in mode auth"):
        open_with("romulus-m")


def test_a_failing_bus_reaches_the_application(node, join, wire):
    bus = wire()
    pc = join(bus, node("pc"))
    bus.shutdown()
    with pytest.raises(can.CanOperationError, match="has stopped"):
        pc.recv(WAIT)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (Spec(2, mode="auth"), "SecOC or none: 0x001 is, and 0x002 is not"),
        (Spec(2, mode="auth", secoc=SecOc(7)), "0x001 and 0x002 share the data identifier 0x7"),
        (Spec(2, mode="auth", secoc=SecOc(8, 47)), "48 bits of freshness, and 0x002 has 47"),
        (Spec(2), "a plain MAC, which hides nothing"),
    ],
)
def test_streams_that_no_node_can_run_spend_no_node_number(wire, tmp_path, other, cause):
    key, state = write_key(tmp_path / "key", CMAC), tmp_path / "state"
    member = Membership(1, key, {"a": Spec(1, mode="auth", secoc=SecOc(7))}, {"b": other})
    for start in (create_state, lambda *arguments: SecureBus(wire(), *arguments)):
        with pytest.raises(CanSealError, match=cause):
            start(member, state)
    assert not key_file.read(key).given


def test_a_call_that_takes_a_name_lists_the_names(node, join, wire):
    pc = join(wire(), node("pc"))
    for call in (pc.diagnose, pc.synced, pc.watch_counts, pc.enforce):
        with pytest.raises(CanSealError, match=r"the stream's name, not its identifier.*'Back'"):
            call(0x100)
        with pytest.raises(CanSealError, match=r"no stream 'back'.*'Back'"):
            call("back")
