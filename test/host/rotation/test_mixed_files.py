"""Files that were edited, copied or restored one by one, and so no longer agree."""

from dataclasses import replace

import pytest

from canseal import network
from canseal.engine import stores
from canseal.engine.orders import Step
from canseal.model import epochs, node_keys
from canseal.model.key_file import GenerationKey
from canseal.model.node_keys import Sending
from canseal.rotation import manager
from support.managed_fleet import COMMANDS, TELEMETRY


def edit(fleet, *changes):
    text = fleet.path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    fleet.path.write_text(text)


def test_an_older_node_keys_file_does_not_give_a_revoked_board_the_next_key(group):
    backup = group.node_keys_path.read_text()
    group.finish("--without", "remote")
    group.node_keys_path.write_text(backup)
    result = group.rotate()
    group.assert_settled(1, without=["remote"])
    assert "remote was not given this group's key, or was revoked since" in result.error
    group.finish("--without", "remote")
    group.assert_settled(2, without=["remote"])


def test_a_rotation_notes_the_epoch_of_a_replacement_that_an_older_key_file_lacks(group):
    board, file = group["pedal"], group.file()
    first = epochs.takeover_epoch(file.given[1])
    node_key = node_keys.read(group.node_keys_path).nodes[1].key.key
    board.boot(stores.make(1, node_key, {board.names[0]: GenerationKey(0, file.key)}, first))
    group.finish()
    assert group.file().given in [{**file.given, 1: first + starts} for starts in range(3)]


def test_a_stolen_node_is_found_by_its_name_although_another_now_has_its_number(group):
    edit(group, ('"remote"', '"spare"'))
    group.rotate_until(Step.USE, "--without", "remote")
    group.finish("--without", "remote")
    group.assert_settled(1, without=["remote"])


def test_a_name_that_the_two_files_give_to_different_boards_is_refused(group):
    edit(group, ('"remote"', '"?"'), ('"brakes"', '"remote"'), ('"?"', '"brakes"'))
    files = group.files()
    error = group.rotate("--without", "remote").error
    assert "'remote' is node 2 in cart.toml, but was provisioned as node 3" in error
    assert group.files() == files
    group.rotate_until(Step.USE, "--without", "3")
    group.finish("--without", "3")
    group.assert_settled(1, without=["remote"])


def test_a_revocation_needs_the_key_file_of_a_group_that_the_node_has_left(cart):
    edit(cart, ('"display", "remote"', '"display"'))
    (cart.folder / TELEMETRY).rename(cart.folder / "elsewhere")
    managing = manager.managing(network.load(cart.path), None, ["remote"])
    with pytest.raises(FileNotFoundError, match=TELEMETRY), managing:
        pass


@pytest.mark.parametrize("is_rotated", [False, True])
def test_a_revocation_covers_a_key_file_that_began_as_a_copy(is_rotated, cart):
    commands = cart.file()
    commands.path.write_text(
        commands.text.replace(commands.key.hex(), cart.file(TELEMETRY).key.hex())
    )
    for board in cart.boards.values():
        board.provision()
    if is_rotated:
        cart.finish("--key-file", TELEMETRY)
    output = cart.finish("--without", "display")
    assert f"the key in {COMMANDS} is also in {TELEMETRY}" in output
    assert "display is revoked, and holds no key" in output
    assert cart.file().key not in [each.key for each in cart.file(TELEMETRY).keys()]  # noqa: SIM118
    cart.assert_settled(1)


def test_a_key_file_that_is_renamed_half_way_is_told_to_take_its_name_back(group):
    group.rotate_until(Step.USE)
    (group.folder / "new.key").write_text(group.file().text)
    edit(group, (COMMANDS, "new.key"))
    assert "if you renamed the key file, its old name would do" in group.rotate().error
    edit(group, ("new.key", COMMANDS))
    group.finish()
    group.assert_settled(1)


def test_a_stream_that_has_moved_without_a_provisioning_is_named(group):
    records = node_keys.read(group.node_keys_path)
    node_keys.save(replace(records, senders={Sending("0x100", group.file().path.resolve()): 2}))
    assert "s0 has moved from brakes to pedal" in group.finish()
