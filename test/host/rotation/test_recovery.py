"""Kills, resets and restored backups, at every step of a rotation."""

import itertools
from dataclasses import replace

import pytest

from canseal.cli import keys
from canseal.common import private_files
from canseal.engine import stores
from canseal.engine.orders import Step
from canseal.model import key_file, node_keys
from canseal.model.key_file import GenerationKey, Rotation
from support.managed_fleet import COMMANDS, TELEMETRY, KilledError

STEPS = (Step.LOAD, Step.USE, Step.RETIRE)


def some_or_all(stride):
    return pytest.mark.parametrize("stride", [stride, pytest.param(1, marks=pytest.mark.sweep)])


def at_piece(fleet, count, action):
    fleet.before = lambda _: action() if len(fleet.pieces) == count else None


def kill():
    raise KilledError


def kill_after_write(count, patch):
    writes, write = itertools.count(), private_files.replace

    def replace_file(path, content):
        write(path, content)
        if next(writes) == count:
            kill()

    patch.setattr(private_files, "replace", replace_file)


def loads_since(fleet, start):
    return {each.to for each in fleet.pieces[start:] if each.step is Step.LOAD}


@some_or_all(19)
def test_a_kill_at_any_piece_is_finished_by_the_same_command(stride, new_group):
    for count in itertools.count(0, stride):
        group = new_group()
        at_piece(group, count, kill)
        if not group.was_killed():
            break
        had_switched = group.file().next and group.file().next.use_begun
        for board in group.boards.values():
            board.boot()
        group.finish()
        group.assert_settled(1)
        assert len(loads_since(group, count)) == (0 if had_switched else 3)
    assert count > 60


@some_or_all(4)
def test_a_kill_after_any_write_of_a_revocation_is_finished_by_the_same_command(stride, new_fleet):
    for count in itertools.count(0, stride):
        cart = new_fleet()
        with pytest.MonkeyPatch.context() as patch:
            kill_after_write(count, patch)
            if not cart.was_killed("--without", "remote"):
                break
        cart.finish("--without", "remote")
        for key in (COMMANDS, TELEMETRY):
            cart.assert_settled(1, key, without=["remote"])
    assert count >= 11  # the revocation, and five for each group


@some_or_all(19)
def test_a_member_may_reset_at_any_piece(stride, new_group):
    for count in range(0, 66, stride):
        group = new_group()
        at_piece(group, count, group["brakes"].boot)
        group.finish()
        group.assert_settled(1)
        steps = [each.step for each in group.pieces]
        assert len(steps) > count
        assert not loads_since(group, steps.index(Step.USE))


def test_a_member_that_keeps_resetting_is_named(group):
    group.before = lambda piece: group["brakes"].boot() if piece.step is Step.USE else None
    assert "brakes keeps restarting" in group.rotate().error
    assert len(group["pedal"].holds()) == 2


def test_a_member_that_has_lost_the_new_key_gets_it_alone(group):
    before = group["brakes"].node.store
    group.rotate_until(Step.RETIRE)
    group["brakes"].boot(before)
    start = len(group.pieces)
    group.finish()
    group.assert_settled(1)
    assert loads_since(group, start) == {"brakes"}


@pytest.mark.parametrize("step", STEPS)
def test_a_node_that_is_stolen_half_way_ends_up_without_the_key(step, group):
    group.rotate_until(step)
    leaked, start = group.file().next.key, len(group.pieces)
    assert "remote may hold that key too" in group.finish("--without", "remote")
    group.assert_settled(2, without=["remote"])
    assert group.file().key != leaked
    assert "remote" not in {each.to for each in group.pieces[start:]}


@some_or_all(5)
def test_the_second_rotation_for_a_stolen_node_survives_a_kill_after_any_write(stride, new_group):
    for count in itertools.count(2 % stride, stride):
        group = new_group()
        group.rotate_until(Step.USE)
        with pytest.MonkeyPatch.context() as patch:
            kill_after_write(count, patch)
            if not group.was_killed("--without", "remote"):
                break
        group.finish("--without", "remote")
        group.assert_settled(2, without=["remote"])
    assert count >= 8


def test_a_restored_key_file_does_not_hide_that_a_stolen_node_has_the_new_key(group):
    group.rotate_until(Step.USE)
    file = group.file()
    unaware = replace(file, next=replace(file.next, holders=frozenset({1, 2})))
    key_file.save_rotated(unaware)
    group.finish("--without", "remote")
    group.assert_settled(2, without=["remote"])


@pytest.mark.parametrize(
    ("copied", "stopped", "generation"),
    [
        (None, None, 2),
        (None, (Step.LOAD, "remote"), 2),
        (None, (Step.USE, None), 2),
        (None, (Step.USE, "remote"), 2),
        (None, (Step.RETIRE, "remote"), 2),
        (Step.LOAD, (Step.USE, None), 1),
        (Step.LOAD, (Step.USE, "remote"), 2),
        (Step.LOAD, None, 2),
        (Step.USE, None, 1),
    ],
)
def test_a_key_file_from_a_backup_still_rotates(copied, stopped, generation, group):
    if copied:
        group.rotate_until(copied)
    backup = group.file().text
    if stopped:
        group.rotate_until(stopped[0], to=stopped[1])
    else:
        group.finish()
    lost = group.file().keys()[0]
    (group.folder / COMMANDS).write_text(backup)
    output = group.finish()
    group.assert_settled(generation)
    assert (
        ("restored from a backup" in output) == (group.file().key != lost.key) == (generation > 1)
    )
    assert (lost in [*group.file().keys()]) == bool(copied)


def test_a_backup_from_within_an_earlier_rotation_still_rotates(group):
    group.rotate_until(Step.USE)
    backup = group.file().text
    group.finish()
    group.finish()
    (group.folder / COMMANDS).write_text(backup)
    assert (
        "is ahead of the key file" in group.run(keys.command, "--interface=a", "--channel=b").output
    )
    group.finish()
    group.assert_settled(3)


def test_another_key_under_the_same_generation_is_replaced(group):
    group.rotate_until(Step.LOAD, to="remote")
    key_file.save_rotated(replace(group.file(), next=Rotation(1, bytes(range(16)))))
    group.finish()
    group.assert_settled(2)


def test_a_rotation_that_only_the_boards_know_of_comes_before_another_group(cart):
    backup = cart.file(TELEMETRY).text
    cart.rotate_until(Step.USE, "--key-file", TELEMETRY)
    (cart.folder / TELEMETRY).write_text(backup)
    assert "finish that first" in cart.rotate("--key-file", COMMANDS).error
    assert cart.file().next is None
    cart.finish("--without", "remote")
    cart.assert_settled(2, TELEMETRY, without=["remote"])
    cart.assert_settled(1, without=["remote"])


def test_a_board_whose_spare_slot_a_former_group_fills_is_named(cart):
    cart.rotate_until(Step.USE, "--key-file", TELEMETRY)
    cart.path.write_text(cart.path.read_text().replace('"display", "remote"', '"display"'))
    cart.finish("--key-file", TELEMETRY)
    cart.assert_settled(2, TELEMETRY, without=["remote"])
    assert (
        "remote has an unfinished rotation of another" in cart.rotate("--key-file", COMMANDS).error
    )


def test_one_member_cannot_use_up_the_generations(group):
    board = group["remote"]
    node_key = node_keys.read(group.node_keys_path).nodes[3].key.key
    board.boot(stores.make(3, node_key, {board.names[0]: GenerationKey(65534, bytes(16))}, 1))
    assert "remote claims generation 65534, far above the others" in group.rotate().error
    group.finish("--without", "remote")
    group.assert_settled(1, without=["remote"])
