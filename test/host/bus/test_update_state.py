"""Provisioning a PC that is a node of a network: a first state file, a later one, and kills."""

import functools
import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import can
import pytest

from canseal.bus import Membership, SecureBus, create_state, update_state
from canseal.errors import CanSealError
from canseal.model import key_file, node_keys
from canseal.model.epochs import LIFETIME_EPOCHS
from canseal.model.key_file import Phase, Rotation
from support.pc_node import LOADED, QUERY, SETTLED, Orders, killed, store_in, stored_epoch
from support.traffic import TEST_KEY, Sender, write_key, write_network

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
FIRST = 32_769
LOG_KEY, NEW_KEY = bytes(range(50, 66)), bytes(range(100, 116))
OUT = {"name": "Out", "id": 0x120, "length": 4, "sender": "pc", "receivers": ["board"]}
BACK = {"name": "Back", "id": 0x121, "length": 4, "sender": "board", "receivers": ["pc"]}
LOG = OUT | {"name": "Log", "id": 0x140, "key_file": "log.key"}
MOVED = BACK | {"sender": "pc", "receivers": ["board"]}


class Site:
    """A manager's folder, with the PC's state file in it."""

    def __init__(self, folder, *streams):
        folder.mkdir(exist_ok=True)
        self.folder, self.state, self.path = folder, folder / "pc.state", folder / "bus.toml"
        self.keys = [folder / "bus.key", write_key(folder / "log.key", key=LOG_KEY)]
        write_network(self.path, *streams)

    def describe(self, *streams):
        before = self.keys[0].read_text()
        write_network(self.path, *streams)
        self.keys[0].write_text(before)

    def member(self, name="pc"):
        return Membership.load(self.path, name)

    def create(self, **options):
        create_state(self.member(), self.state, **options)
        return self

    def create_format_1(self):
        create_state(replace(self.member(), origin=None), self.state)
        return self

    def update(self, **options):
        update_state(self.member(), self.state, **options)

    def run(self):
        """The epoch that the node took."""
        with can.Bus(str(self.folder), "virtual") as bus:
            SecureBus(bus, self.member(), self.state).shutdown()
        return stored_epoch(self.state)

    def record(self):
        return node_keys.read(node_keys.path_for(self.path)).record(2)

    def given(self):
        return [key_file.read(path).given.get(2) for path in self.keys]

    def change_key_file(self, **changes):
        with key_file.locked(self.keys[0]) as file:
            key_file.save_rotated(replace(file, **changes))

    def assert_finished(self):
        record = self.record()
        assert (record.unfinished, record.earlier) == (False, ())
        assert record.key.key in store_in(self.state)
        assert not any(key_file.read(path).ticket_of(2) for path in self.keys)
        assert not list(self.folder.glob(".*"))


@pytest.fixture
def site(tmp_path):
    return functools.partial(Site, tmp_path)


def test_the_number_is_noted_in_every_key_file_and_the_node_key_is_fresh(site):
    pc = site(OUT, LOG).create()
    first = pc.record().key
    pc.assert_finished()
    assert pc.given() == [FIRST, FIRST]
    assert pc.run() == FIRST
    pc.state.unlink()
    with pytest.raises(CanSealError, match=r"no state file.* replace=True"):
        pc.run()
    pc.create(replace=True)
    assert pc.record().key != first
    assert pc.run() == FIRST + LIFETIME_EPOCHS


def test_a_node_without_rotation_gets_format_1(site):
    pc = site(OUT)
    pc.path.write_text("rotation = false\n" + pc.path.read_text())
    pc.create()
    assert (json.loads(pc.state.read_text())["format"], pc.record().key) == (1, None)
    assert pc.run() == FIRST


def test_a_migration_keeps_the_epochs_and_a_second_changes_nothing(site):
    pc = site(OUT).create_format_1()
    assert [pc.run() for _ in range(11)][-1] == FIRST + 10
    pc.update()
    assert json.loads(pc.state.read_text())["format"] == 2
    assert stored_epoch(pc.state) == FIRST + 10
    files = [pc.state, pc.keys[0], node_keys.path_for(pc.path)]
    before = [each.read_text() for each in files]
    pc.update()
    assert [each.read_text() for each in files] == before
    assert pc.run() == FIRST + 12


def test_a_group_is_gained_and_lost(site, caplog):
    pc = site(OUT).create()
    epoch = pc.run()
    pc.describe(OUT, LOG)
    with pytest.raises(CanSealError, match=r"no ascon-aead128 key from log.key: call update_state"):
        pc.run()
    pc.update()
    assert (pc.run(), pc.given()) == (epoch + 1, [epoch + 1] * 2)
    pc.describe(LOG)
    assert caplog.messages == []
    pc.run()
    assert "holds the key of bus.key, which no stream needs" in caplog.text
    pc.update()
    assert TEST_KEY not in store_in(pc.state)
    assert pc.run() == epoch + 4


def test_format_1_cannot_hold_two_groups(site):
    pc = site(OUT).create_format_1()
    pc.describe(OUT, LOG)
    with pytest.raises(CanSealError, match=r"holds one key.* update_state"):
        pc.run()


def test_a_renamed_key_file_still_runs_with_a_warning(site, caplog):
    pc = site(LOG).create()
    pc.keys[1].rename(pc.folder / "new.key")
    pc.describe(LOG | {"key_file": "new.key"})
    epoch = pc.run()
    assert "as log.key, so `canseal rotate` would not find it" in caplog.text
    pc.update()
    caplog.clear()
    assert (pc.run(), caplog.messages) == (epoch + 2, [])


def test_a_new_key_file_is_taken_up_at_the_same_epoch(site):
    pc = site(OUT).create()
    epoch = pc.run()
    write_key(pc.keys[0], key=NEW_KEY)
    with pytest.raises(CanSealError, match=r"is for another key.* update_state"):
        pc.run()
    pc.update()
    assert (NEW_KEY in store_in(pc.state), TEST_KEY in store_in(pc.state)) == (True, False)
    assert pc.run() == epoch + 2


def test_an_old_copy_of_a_key_file_draws_a_warning(site, caplog):
    pc = site(OUT)
    pc.change_key_file(generation=2, key=NEW_KEY)
    pc.create()
    write_key(pc.keys[0])
    pc.run()
    assert "has generation 2 of" in caplog.text


def test_a_moved_stream_is_refused_until_the_epoch_is_lifted(site, caplog):
    pc = site(OUT, BACK).create()
    create_state(pc.member("board"), pc.folder / "board.state", epoch=70_000)
    pc.run()
    pc.describe(OUT, MOVED)
    with pytest.raises(CanSealError, match=r"node 1 was the last .* 'Back'.* update_state"):
        pc.run()
    nodes = node_keys.path_for(pc.path)
    hidden = nodes.rename(pc.folder / "hidden")
    pc.run()
    assert "was not provisioned to send 'Back'" in caplog.text
    hidden.rename(nodes)
    pc.update()
    assert pc.run() > 70_000 + LIFETIME_EPOCHS


def test_nothing_is_given_out_once_a_new_key_may_be_in_use(site):
    pc = site(OUT).create_format_1()
    pc.change_key_file(next=Rotation(1, NEW_KEY, Phase.USE, frozenset({1})))
    for call in (pc.update, lambda: create_state(pc.member("board"), pc.folder / "board.state")):
        with pytest.raises(CanSealError, match="first finish that `canseal rotate`"):
            call()
    with pytest.raises(CanSealError, match="is being rotated without this node"):
        pc.run()


def test_a_node_without_a_network_file_comes_back_after_a_rotation(site):
    pc = site(OUT)
    pc.member = lambda: Membership(
        2, pc.keys[0], {"Out": Membership.load(pc.path, "pc").streams[0]}
    )
    epoch = pc.create().run()
    retired = tuple(key_file.read(pc.keys[0]).keys())
    pc.change_key_file(generation=1, key=NEW_KEY, retired=retired, left_out=frozenset({2}))
    with pytest.raises(CanSealError, match=r"rotated without this node.* update_state"):
        pc.run()
    pc.update()
    assert NEW_KEY in store_in(pc.state)
    assert epoch < pc.run() < epoch + 3


def test_a_revoked_node_does_not_start(site):
    pc = site(OUT).create()
    with node_keys.locked(node_keys.path_for(pc.path)) as nodes:
        node_keys.revoke(nodes, {2: "pc"})
    with pytest.raises(CanSealError, match=r"node 2 is revoked.* update_state"):
        pc.run()


@pytest.mark.parametrize("create", [Site.create, Site.create_format_1])
def test_a_backup_from_before_an_update_neither_runs_nor_shows_its_epochs(create, site):
    pc = create(site(OUT))
    pc.run()
    backup = pc.state.read_text()
    pc.update(moved=True)
    pc.run()
    pc.state.write_text(backup)
    with pytest.raises(CanSealError, match=r"provisioned again after .* use the newer state file"):
        pc.run()
    with pytest.raises(CanSealError, match=r"repeat nonces.* replace=True"):
        pc.update()
    pc.update(replace=True)
    assert pc.run() > FIRST + LIFETIME_EPOCHS


def test_the_copy_that_stayed_with_the_manager_does_not_repeat_epochs(site, caplog):
    pc = site(OUT).create()
    pc.describe(OUT, LOG)
    pc.update()
    assert "had never run, so it may be a copy" in caplog.text
    assert pc.run() == FIRST + LIFETIME_EPOCHS


@pytest.mark.parametrize("top", ["", "rotation = false\n"])
def test_nor_does_such_a_copy_of_format_1(top, site):
    pc = site(OUT).create_format_1()
    pc.path.write_text(top + pc.path.read_text())
    for _ in range(2):
        pc.update()
    assert pc.run() - FIRST - LIFETIME_EPOCHS in (0, 1)  # format 2 spends one at its first start


def test_a_state_file_is_not_updated_while_it_runs(site, join, wire):
    pc = site(OUT)
    join(wire(), pc.member())
    with pytest.raises(CanSealError, match="in use by another SecureBus"):
        update_state(pc.member(), pc.folder / "2.state")


def new(folder):
    pc = Site(folder, OUT, LOG)
    return pc, pc.create, FIRST


def lost(folder):
    pc = Site(folder, OUT, LOG).create()
    pc.state.unlink()
    return pc, functools.partial(pc.create, replace=True), FIRST + LIFETIME_EPOCHS


def migrating(folder):
    pc = Site(folder, OUT).create_format_1()
    epoch = max(pc.run(), pc.run())
    pc.describe(OUT, LOG)
    return pc, pc.update, epoch + 1


def taking_a_stream(folder):
    pc = Site(folder, OUT, BACK).create()
    create_state(pc.member("board"), folder / "board.state", epoch=70_000)
    pc.run()
    pc.describe(OUT, MOVED, LOG)
    return pc, pc.update, 70_000 + LIFETIME_EPOCHS


@pytest.mark.parametrize(
    ("job", "calls"),
    [
        *((job, ["replace", "rename"]) for job in (new, migrating)),
        *(
            pytest.param(
                job, ["fsync", "link", "replace", "rename", "unlink"], marks=pytest.mark.sweep
            )
            for job in (new, lost, migrating, taking_a_stream)
        ),
    ],
)
def test_the_same_call_finishes_after_a_kill_at_any_write(job, calls, tmp_path):
    for step in itertools.count():
        pc, call, first = job(tmp_path / str(step))
        before = pc.record()
        if not killed(call, step, calls):
            break
        record = pc.record()
        if record.unfinished or record == before:  # or else all was done
            call()
        pc.assert_finished()
        assert pc.run() == first
    assert step >= 8


def test_an_old_file_that_ran_after_a_kill_has_its_later_epochs_kept(tmp_path):
    pc, call, first = migrating(tmp_path)
    assert killed(call, 0, ["rename"])
    pc.describe(OUT)
    assert pc.run() == first
    pc.describe(OUT, LOG)
    call()
    assert pc.run() == first + 1


def test_the_frozen_file_of_format_2_still_runs(wire, stack, tmp_path):
    """It is in the middle of a rotation of log.key, and its node key is the bytes from 200."""
    pc = Site(tmp_path / "pc", OUT, LOG)
    for path in pc.keys:
        path.unlink()
    shutil.copy(Path(__file__).with_name("samples") / "format-2.json", pc.state)
    pc.state.chmod(0o600)
    tap, orders = wire(), Orders(wire(), 2, bytes(range(200, 216)), 0x120)
    node = stack.enter_context(SecureBus(wire(), pc.member(), pc.state))
    assert node.generations() == {"bus.key": 0, "log.key": 3}
    ids = [share.group_id for share in pc.member().applicant.shares]
    assert [orders.give(QUERY, each, 0) for each in ids] == [(SETTLED, 0), (LOADED, 4)]
    counter = 40_002 << 24
    for model in (Sender(0x120), Sender(0x140, key=LOG_KEY)):
        data = model.payload(counter)
        node.send(can.Message(arbitration_id=model.can_id, is_extended_id=False, data=data))
        frame = next(each for each in tap if not each.is_extended_id)
        assert [f"{frame.arbitration_id:X}#{frame.data.hex().upper()}"] == model.message(counter)
