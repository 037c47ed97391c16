"""What `canseal rotate` and `canseal keys` do and say, against the library's own nodes."""

from dataclasses import replace

import pytest

from canseal.cli import keys
from canseal.engine.library import Frame
from canseal.engine.node import new_store
from canseal.engine.orders import Step
from canseal.model import node_keys
from canseal.model.spec import Key
from canseal.rotation import manager
from support.managed_fleet import CART, COMMANDS, TELEMETRY, network_text

BUS = ("--interface", "virtual", "--channel", "test")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def assert_refused(fleet, cause, *arguments):
    files, stores = fleet.files(), [board.node.store for board in fleet.boards.values()]
    assert cause in fleet.rotate(*arguments).error
    assert fleet.files() == files
    assert [board.node.store for board in fleet.boards.values()] == stores


def test_each_run_gives_one_group_a_new_key_and_keeps_the_old_ones(cart):
    first, other = cart.file(), cart.file(TELEMETRY)
    output = cart.finish("--key-file", COMMANDS)
    cart.assert_settled(1)
    for row in ("pedal 1", "brakes 2", "remote 3"):
        assert f"{row} generation 1 confirmed" in output
    second = cart.file()
    cart.finish("--key-file", COMMANDS)
    cart.assert_settled(2)
    assert [(each.generation, each.key) for each in cart.file().retired] == [
        (1, second.key),
        (0, first.key),
    ]
    assert len({first.key, second.key, cart.file().key}) == 3
    assert cart.file().given == first.given
    assert cart.file(TELEMETRY) == other
    cart.assert_settled(0, TELEMETRY)


def test_every_phase_is_on_disk_before_its_first_order_and_after_the_last_one_before(group):
    noted = []
    group.before = lambda piece: noted.append((piece.step, group.file().next))
    group.finish()
    phases = [(step.name, new and new.phase.value) for step, new in noted]
    runs = [each for at, each in enumerate(phases) if phases[at - 1] != each]
    assert runs == [("QUERY", None), ("LOAD", "load"), ("USE", "use"), ("RETIRE", "retire")]
    assert {(new.key, new.holders) for _, new in noted if new} == {
        (group.file().key, frozenset({1, 2, 3}))
    }
    loads = [each.to for each in group.pieces if each.step is Step.LOAD and each.is_last]
    assert sorted(loads[:3]) == sorted(loads[3:]) == ["brakes", "pedal", "remote"]


def test_the_key_file_may_be_spelt_in_any_way(cart, tmp_path, monkeypatch):
    (tmp_path / "link.key").symlink_to(cart.folder / COMMANDS)
    monkeypatch.chdir(tmp_path)
    for spelling in ("link.key", f"../{cart.folder.name}/./{COMMANDS}", COMMANDS):
        cart.finish("--key-file", spelling)
    cart.assert_settled(3)
    (tmp_path / TELEMETRY).symlink_to(cart.folder / COMMANDS)
    assert_refused(cart, "could mean", "--key-file", TELEMETRY)
    assert_refused(cart, "no stream of the network has the key file", "--key-file", "other.key")
    assert_refused(cart, "has 2 groups: name one with --key-file (commands.key, telemetry.key)")
    assert_refused(cart, "no node 'Remote'; it has 'pedal', ", "--without", "Remote")


def test_one_command_revokes_a_node_from_every_group(cart):
    cart["remote"].on = False
    node_key = node_keys.read(cart.node_keys_path).nodes[3].key.key
    assert "holds no key that a stream still has" in cart.finish("--without", "remote")
    for key in (COMMANDS, TELEMETRY):
        cart.assert_settled(1, key, without=["remote"])
    assert (cart.file().given.keys(), cart.file(TELEMETRY).given.keys()) == ({1, 2}, {2, 4})
    assert node_key.hex() not in cart.node_keys_path.read_text()
    assert node_keys.read(cart.node_keys_path).nodes[3].groups == ()

    files = cart.files()
    cart.finish("--without", "remote")
    assert cart.files() == files
    cart.finish("--key-file", COMMANDS)
    cart.assert_settled(2, without=["remote"])
    assert "remote" not in {each.to for each in cart.pieces}


def test_revoking_again_deletes_the_key_of_a_provisioning_that_was_cut_off(group):
    group.finish("--without", "remote")
    key, records = node_keys.new_key(group.file().cipher), node_keys.read(group.node_keys_path)
    node_keys.begin_provisioning(records, 3, "remote", key, [group.file().path])
    group.finish("--without", "remote")
    group.assert_settled(2, without=["remote"])
    assert node_keys.read(group.node_keys_path).nodes[3].candidates == ()


def test_revoking_from_one_group_names_the_others_which_later_leave_the_node_out(cart):
    output = cart.finish("--key-file", COMMANDS, "--without", "remote")
    assert "remote is revoked, but can still forge telemetry.key" in output
    cart.assert_settled(0, TELEMETRY)
    shown = cart.run(keys.command).output
    assert "remote 3 no present key revoked" in shown
    assert "remote 3 generation 0 revoked, but can still forge" in shown
    assert "holds no key" not in output
    cart.finish("--key-file", TELEMETRY)
    cart.assert_settled(1, TELEMETRY, without=["remote"])


def test_a_node_that_was_deleted_from_the_network_file_can_be_revoked(cart):
    cart.path.write_text(cart.path.read_text().replace(', "remote"', ""))
    edit(cart.path, '[[node]]\nname = "remote"\nnumber = 3\n', "")
    cart.finish("--without", "remote")
    for key in (COMMANDS, TELEMETRY):
        cart.assert_settled(1, key, without=["remote"])


def test_a_group_that_no_stream_has_is_named_when_its_holder_is_revoked(cart):
    cart.path.write_text(network_text(CART[:1], {}))
    output = cart.finish("--without", "remote")
    assert f"{TELEMETRY}, which no stream has: never use it" in output
    cart.assert_settled(1, without=["remote"])


def test_a_former_member_is_left_out_and_catches_up_when_it_is_one_again(cart):
    text = cart.path.read_text()
    edit(cart.path, ', "remote"', "")
    assert "can still forge: its key may have been copied before" in cart.run(keys.command).output
    assert "remote 3 an old key no longer a member" in cart.finish("--key-file", COMMANDS)
    cart.assert_settled(1, without=["remote"])
    assert 3 in cart.file().given
    assert "remote" not in cart.finish("--key-file", COMMANDS)
    cart.path.write_text(text)
    assert "remote 3 generation 0 is behind" in cart.run(keys.command, *BUS).output
    cart.finish("--key-file", COMMANDS)
    cart.assert_settled(3)
    assert cart.file().holders == {1, 2, 3}


@pytest.mark.parametrize(
    ("step", "state", "powers"),
    [
        (Step.QUERY, "under generation 0, and no member has", "can still read and forge these"),
        (Step.LOAD, "under generation 0, and nobody uses 1", "can still read and forge these"),
        (Step.USE, "seals under generation 1, any other under 0", "can still read the senders"),
        (Step.RETIRE, "all under generation 1, but not every", "can no longer read these"),
    ],
)
def test_a_member_that_goes_off_stops_it_soon_and_the_same_command_finishes(
    step, state, powers, group
):
    edit(group.path, '"auth"', '"aead"')

    def switch_off(piece):
        group["brakes"].on &= piece.step is not step

    group.before = switch_off
    for _ in range(2):
        began = group.time
        result = group.rotate("--without", "remote")
        assert 10 <= group.time - began < 12
        assert "brakes does not answer" in result.error
        assert "a hand-written Node<Cipher>" in result.error
        assert state in result.output
        assert f"remote {powers}" in result.output
        assert "confirmed" not in result.output
    # Nobody may wipe the old key while a sender could still be sealing with it.
    assert (group["pedal"].holds()[0].generation == 1) == (step is Step.RETIRE)
    group.calm()
    group["brakes"].on = True
    group.finish("--without", "remote")
    group.assert_settled(1, without=["remote"])


@pytest.mark.parametrize(
    ("step", "powers"),
    [(Step.LOAD, "these streams"), (Step.USE, "to every member"), (Step.RETIRE, "to a member")],
)
def test_reading_is_no_power_where_nothing_is_encrypted(step, powers, group):
    def switch_off(piece):
        group["brakes"].on &= piece.step is not step

    group.before = switch_off
    assert f"remote can still forge {powers}" in group.rotate("--without", "remote").output


def test_each_group_that_a_revoked_node_keeps_has_its_own_powers(new_fleet):
    fleet = new_fleet((*CART, ("third.key", "pedal", "remote")))
    edit(fleet.path, '"auth"', '"aead"')
    output = fleet.finish("--key-file", "third.key", "--without", "remote")
    assert "can still read and forge commands.key, and forge telemetry.key:" in output


def test_a_revocation_does_the_groups_that_it_can(cart):
    cart["pedal"].on = False
    assert "commands.key is not rotated: pedal does not" in cart.rotate("--without", "remote").error
    cart.assert_settled(1, TELEMETRY, without=["remote"])
    cart["pedal"].on = True
    cart.finish("--without", "remote")
    cart.assert_settled(1, TELEMETRY, without=["remote"])
    cart.assert_settled(1, without=["remote"])


def test_an_unfinished_group_comes_before_another_that_shares_a_member(cart):
    cart.rotate_until(Step.USE, "--key-file", TELEMETRY)
    way_out = "finish that first, with `canseal rotate --key-file telemetry.key`"
    assert_refused(cart, way_out, "--key-file", COMMANDS)
    assert "unfinished, in its use phase" in cart.run(keys.command).output
    cart.finish("--without", "pedal")
    cart.assert_settled(1, TELEMETRY)
    cart.assert_settled(1, without=["pedal"])


def test_a_node_without_rotation_is_refused(group):
    edit(group.path, "number = 2\n", "number = 2\nrotation = false\n")
    assert_refused(group, "brakes has `rotation = false`: remove that line", "--without", "remote")
    assert group.pieces == []


def test_members_without_a_node_key_on_file_are_refused(group):
    node_keys.save(replace(node_keys.read(group.node_keys_path), nodes={}))
    assert_refused(group, "pedal has no node key in cart.nodes.key (as for brakes, remote): provi")
    assert_refused(group, "a PC with create_state(), or with update_state() if it has a state")


def test_a_missing_node_keys_file_is_named_as_the_cause(group):
    old = group.node_keys_path.rename(group.folder / "old.nodes.key")
    advice = "is missing: restore it from a backup or, if you renamed the network file, rename "
    assert_refused(group, f"{advice}old.nodes.key to cart.nodes.key", "--without", "remote")
    assert advice in group.run(keys.command, *BUS).error
    assert advice in group.run(keys.command).output
    (group.folder / "old.toml").touch()  # so those keys are another network's
    assert_refused(group, f"{advice}its node keys file to")
    old.rename(group.node_keys_path)
    assert "asking 1 node for its gen" in group.finish("--without", "remote", "--without", "pedal")


def test_a_board_of_format_1_is_refused_but_can_be_revoked(group):
    group["brakes"].boot(new_store(Key(group.file().cipher, group.file().key), 2))
    assert_refused(group, "has no node key (its store has format 1): prov", "--without", "remote")
    group.finish("--without", "brakes")
    assert [each.generation for each in group["pedal"].holds()] == [1]


def test_a_board_that_lacks_the_group_is_refused(cart):
    edit(cart.path, '["brakes", ', '["brakes", "display", ')
    assert_refused(cart, "display was not given this group's key", "--key-file", COMMANDS)


def test_a_board_with_another_node_key_is_refused_unless_a_provisioning_was_cut_off(group):
    records = node_keys.read(group.node_keys_path)
    true = records.nodes[2]
    wrong = replace(true, key=node_keys.new_key(true.key.cipher))
    records = node_keys.save(records.having(wrong))
    assert_refused(group, "brakes has another node key than the one on file")
    node_keys.save(records.having(replace(wrong, earlier=(true.key,), unfinished=True)))
    group.finish()
    group.assert_settled(1)


def test_the_last_generation_is_reached_and_then_refused(new_group):
    group = new_group(generation=65534)
    group.finish()
    group.assert_settled(65535)
    assert_refused(group, "the last generation, 65535: make a new key file", "--without", "remote")


def test_a_second_run_is_refused_while_the_first_is_at_work(group, monkeypatch):
    monkeypatch.setattr(manager, "LOCK_SECONDS", 0)
    monkeypatch.setattr(keys, "LOCK_SECONDS", 0)
    with manager.managing(group.network, None, ()):
        assert_refused(group, "is in use by another run of canseal")
        assert "is in use by another run" in group.run(keys.command, *BUS).error
        assert group.run(keys.command).error is None


def test_an_eeprom_that_fails_stops_it_before_any_switch(group, monkeypatch):
    """The bridge's EEPROM never fails, so the receipt is changed and its check passed over."""
    monkeypatch.setattr("canseal.engine.orders.SealedOrder.is_answered_by", lambda *_: True)

    def fail(frame, sender):
        failing = sender is group["brakes"] and frame.data[:3] == b"\1\0\1"
        return [Frame(frame.can_id, True, b"\6" + frame.data[1:]) if failing else frame]

    group.meddle = fail
    assert "brakes cannot write to its EEPROM" in group.rotate().error
    assert not group.file().next.use_begun


def test_ctrl_c_says_where_it_stopped(group):
    def interrupt(piece):
        if piece.step is Step.USE:
            raise KeyboardInterrupt

    group.before = interrupt
    result = group.rotate()
    assert result.error == "interrupted; the same command finishes the job"
    assert "pedal 1 generation 1, loaded but not in use" in result.output


def test_keys_asks_the_boards_and_changes_nothing(cart):
    cart.rotate_until(Step.RETIRE, "--key-file", COMMANDS)
    files, began = cart.files(), cart.time
    cart["remote"].on = cart["display"].on = False
    result = cart.run(keys.command, *BUS)
    commands, telemetry = result.output.split(f"{TELEMETRY} (ascon-aead128): generation 0")
    assert "brakes 2 generation 1 in use, and the key before it" in commands
    assert "brakes 2 generation 0 remote 3 unknown does not answer" in telemetry
    assert result.error.startswith("no generation was reported by remote, display (a node is")
    assert cart.time - began < 12
    assert cart.files() == files
    assert "takes both" in cart.run(keys.command, *BUS[:2]).error


@pytest.mark.sweep
@pytest.mark.parametrize("cipher", ["chaskey-12", "blake3", "ascon-80pq", "ascon-prfshort"])
def test_groups_of_other_algorithms_and_key_lengths(cipher, new_fleet):
    fleet = new_fleet(ciphers={TELEMETRY: cipher})
    fleet.finish("--without", "remote")
    for key in (COMMANDS, TELEMETRY):
        fleet.assert_settled(1, key, without=["remote"])
