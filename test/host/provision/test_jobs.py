"""The everyday jobs: replacing a board, moving a stream, and blanking a board."""

import pytest
from click.testing import CliRunner

from canseal import network
from canseal.cli import headers
from canseal.model import node_keys, senders
from canseal.network.applicant import applicant_of
from support import store_model
from support.workshop import Board

LIFETIME = 1_000_000
BY_ENGINE = ("0x10 one Engine Dash Pump", "0x20 two Dash Engine")
BY_PUMP = ("0x10 one Pump Dash Engine", "0x20 two Dash Engine")


def warnings_for_headers(shop, name):
    return list(
        senders.unprovisioned_moves(applicant_of(network.load(shop.path), name), shop.nodes)
    )


def test_a_replacement_starts_above_the_dead_board_in_all_of_its_groups(shop):
    shop.describe(*BY_ENGINE)
    dead = shop.new_board("Engine")
    shop.provision(("two", 1), dead, "--epoch", 700)
    board = Board()
    assert "add --replace" in shop.refusal("Engine", board)
    for _ in range(2):  # the second time it is no replacement, and spends nothing
        shop.provision("Engine", board, "--replace")
        shop.check_holds_just_its_keys("Engine", board)
        assert LIFETIME + 699 <= board.epoch < LIFETIME + 720
    assert "add --replace" in shop.refusal("Engine", dead)


def test_without_epochs_for_a_replacement_the_rotation_is_named_and_mends_it(shop):
    shop.describe(*BY_ENGINE)
    shop.new_board("Pump", "--epoch", 16_000_000)
    refusal = shop.refusal("Pump", board := Board(), "--replace")
    assert f"canseal rotate --network {shop.path} --without Pump" in refusal
    shop.rotate("one", left_out=[3])
    shop.provision("Pump", board)
    assert (board.epoch, shop.key("one").given) == (65536, {3: 65537})


def test_a_revoked_node_comes_back_only_once_its_keys_are_replaced(shop):
    shop.describe(*BY_ENGINE)
    shop.new_board("Pump")
    node_keys.revoke(shop.nodes, {3: "Pump"})
    assert "--without Pump`" in shop.refusal("Pump", Board(), "--replace")
    shop.rotate("one", left_out=[3])
    shop.new_board("Pump")
    assert not shop.nodes.revoked


def test_a_stream_moves_and_moves_back_above_all_that_its_senders_can_have_reached(shop):
    shop.describe(*BY_ENGINE)
    engine, pump = shop.new_board("Engine", starts=900_000), shop.new_board("Pump")
    shop.provision("Engine", engine)  # so that it counts on from a higher epoch than its first
    given = shop.key("one").given[1]
    assert given > 900_000
    assert warnings_for_headers(shop, "Engine") == []

    shop.describe(*BY_PUMP)
    assert "S0x10 has moved from Engine to Pump" in warnings_for_headers(shop, "Pump")[0]
    said = shop.provision("Pump", pump)
    assert "Upload Engine's new sketch before you start Pump" in said
    assert "rotate" not in said
    assert pump.epoch + 1 == given + LIFETIME
    assert warnings_for_headers(shop, "Pump") == []
    assert shop.provision("Engine", engine) == shop.provision("Pump", pump) == ""
    assert engine.epoch < LIFETIME < pump.epoch < given + LIFETIME + 16

    shop.describe("0x10 one Engine Dash", BY_PUMP[1])
    assert "Pump no longer needs the key" in shop.provision("Engine", engine)
    assert engine.epoch + 1 == shop.key("one").given[3] + LIFETIME


def test_a_stream_that_returns_to_its_first_key_file_remembers_its_sender_there(shop):
    shop.describe(*BY_ENGINE)
    shop.new_board("Engine")
    shop.describe("0x10 three Pump Dash")
    pump = shop.new_board("Pump")
    assert pump.epoch < LIFETIME
    shop.describe(*BY_PUMP)
    shop.provision("Pump", pump)
    assert pump.epoch == LIFETIME


def test_a_key_file_from_a_backup_does_not_lower_a_move_or_a_replacement(shop):
    shop.describe(*BY_ENGINE)
    engine, pump = shop.new_board("Engine"), shop.new_board("Pump")
    backups = {path: path.read_bytes() for path in map(shop.key_path, ("one", "two"))}
    shop.provision("Engine", engine, "--epoch", 3 * LIFETIME)
    for path, content in backups.items():
        path.write_bytes(content)
    assert "--epoch 4000000" in shop.refusal("Engine", Board())
    shop.describe(*BY_PUMP)
    shop.provision("Pump", pump)
    assert pump.epoch + 1 == 4 * LIFETIME


@pytest.mark.parametrize("old_sender_first", [False, True])
def test_a_move_is_seen_although_the_key_file_was_renamed(old_sender_first, shop):
    shop.describe(*BY_ENGINE)
    pump = shop.new_board("Pump")
    engine = shop.new_board("Engine")
    shop.key_path("one").rename(shop.key_path("renamed"))
    shop.describe("0x10 renamed Pump Dash Engine")
    if old_sender_first:
        shop.provision("Engine", engine)
    assert "was sent by Engine" in shop.provision("Pump", pump)
    assert pump.epoch + 1 == shop.key("renamed").given[1] + LIFETIME


def test_without_epochs_for_a_move_the_rotation_is_named_and_mends_it(shop):
    shop.describe(*BY_ENGINE)
    engine, pump = shop.new_board("Engine", "--epoch", 16_000_000), shop.new_board("Pump")
    shop.describe(*BY_PUMP)
    pump.printed = ""
    assert "--without Engine" in shop.refusal("Pump", pump)
    assert pump.printed == ""
    shop.rotate("one", pump, left_out=[1])
    shop.provision("Engine", engine)
    shop.provision("Pump", pump)
    assert pump.epoch < LIFETIME


@pytest.mark.parametrize(("old", "option"), [(1, "--without Engine"), (9, "--key-file ")])
def test_the_rotation_that_is_named_suits_a_node_with_no_record(old, option, shop):
    shop.describe(*BY_PUMP)
    shop.new_board(("one", old), "--epoch", 16_000_000)
    assert f"canseal rotate --network {shop.path} {option}" in shop.refusal("Pump", Board())


def test_a_secoc_data_id_that_moves_to_another_identifier_is_a_move(shop):
    def describe(stream):
        shop.describe(stream)
        secoc = 'profile = "secoc-1"\ndata_id = 7'
        shop.path.write_text(shop.path.read_text().replace('mode = "auth"', secoc))

    describe("0x10 secoc Engine Dash")
    shop.new_board("Engine")
    describe("0x11 secoc Pump Dash")
    assert shop.new_board("Pump", starts=1).epoch == 1 + LIFETIME


def test_a_bus_from_before_the_node_keys_file_keeps_its_epochs_when_it_is_migrated(shop):
    shop.describe("0x10 one Engine Dash", "0x20 one Dash Engine")
    boards = {"Engine": shop.new_board(("one", 1)), "Dash": shop.new_board(("one", 2))}
    for name, board in boards.items():
        before = board.epoch
        assert "run this again with --moved" in shop.provision(name, board)
        assert before <= board.epoch < before + 16
        assert shop.provision(name, board) == ""
    shop.provision("Engine", boards["Engine"], "--moved")
    assert boards["Engine"].epoch + 1 == shop.key("one").given[2] + LIFETIME


def test_a_stream_with_no_sender_on_record_starts_above_the_older_nodes_but_only_once(shop):
    shop.describe("0x10 one Engine Dash")
    engine = shop.new_board(("one", 1), "--epoch", 500, starts=1)
    shop.describe("0x10 one Pump Engine")
    shop.provision("Engine", engine)
    pump = Board()
    assert "no record of who sent S0x10" in shop.provision("Pump", pump)
    assert pump.epoch + 1 == 500 + LIFETIME
    shop.provision("Engine", engine, "--epoch", 5 * LIFETIME)
    shop.describe("0x10 one Pump Engine", "0x11 one Pump Engine")
    shop.provision("Pump", pump)
    assert pump.epoch < 520 + LIFETIME


def test_moved_needs_no_network_file(shop):
    shop.describe(*BY_ENGINE)
    shop.new_board(("one", 3))
    assert shop.new_board(("one", 1), "--moved", starts=1).epoch == 65537 + LIFETIME


@pytest.mark.parametrize("node", [("one", 1), "Pump", "Engine"], ids=["plain", "seed", "groups"])
def test_blanking_wipes_every_key_and_keeps_the_epoch(node, shop):
    shop.describe(*BY_ENGINE, *(f"{n + 1} k{n} Dash Engine" for n in range(4)))
    shop.provision(node, board := Board(), "--epoch", 46)
    board.eeprom[400:404] = b"mine"
    assert shop.blank(board).stdout.startswith("blanked: status=store-blank epoch=4")
    assert 45 <= board.epoch < 48
    ring = store_model.epoch_record(board.epoch) + b"\xff" * 6
    blank = b"\xffCS".ljust(42, b"\xff") + ring * 16
    assert board.eeprom == Board(blank.ljust(400, b"\xff") + b"mine").eeprom
    assert "add --replace" in shop.refusal(node, board)


def test_blanking_leaves_other_data_and_an_unused_board_alone(shop):
    assert "nothing was wiped" in str(shop.blank(board := Board(b"mine"), "--force").exception)
    assert board.eeprom == Board(b"mine").eeprom
    assert shop.blank(board := Board()).stdout == "blanked: status=store-blank\n"
    assert board.eeprom == Board().eeprom


@pytest.mark.parametrize("damage", [slice(42, 138), slice(140, 142)], ids=["epochs", "entry"])
def test_blanking_a_damaged_store_leaves_no_key_either(damage, shop):
    shop.describe(*(f"{n + 1} k{n} Dash Engine" for n in range(6)))
    board = shop.new_board("Engine")
    board.eeprom[damage] = bytes(damage.stop - damage.start)
    if damage.start > 138:
        assert "canseal blank --force" in str(shop.blank(board).exception)
    assert shop.blank(board, *(["--force"] if damage.start > 138 else [])).exception is None
    assert not any(map(board.holds_part_of, shop.secrets()))


def test_a_key_file_that_is_a_copy_of_another_draws_a_warning(shop):
    shop.describe("0x10 one Engine Pump", "0x20 three Dash")
    shop.key_path("three").write_text(shop.key("one").text)
    assert "the key in one.key is also in three.key" in shop.provision("Dash", Board())


@pytest.mark.parametrize("earlier", ["Dash", ("one", 2)], ids=["groups", "plain"])
def test_another_nodes_board_is_named_in_a_refusal_and_when_it_is_reused(earlier, shop):
    shop.describe(*BY_ENGINE)
    board = shop.new_board(earlier)
    shop.new_board("Engine")
    refusal = shop.refusal("Engine", board)
    assert refusal.startswith("this board is Dash (node 2), not Engine (node 1)")
    assert "add --replace" in refusal
    assert "this board was Dash (node 2), which has no keys now" in shop.provision("Pump", board)
    shop.check_holds_just_its_keys("Pump", board)
    assert "this board" not in shop.provision("Pump", board)
    assert "this board was Pump (node 3)" in shop.provision("Dash", board, "--replace")
    shop.check_holds_just_its_keys("Dash", board)


def test_a_board_is_named_only_if_a_key_shows_that_it_is_of_this_network(shop):
    shop.describe("0x10 elsewhere Engine Dash")
    stranger = shop.new_board(("elsewhere", 2))
    shop.describe("0x10 one Engine Pump", "0x20 two Dash")
    dash = shop.new_board("Dash")
    assert "this board was node 2 under another key" in shop.provision("Pump", stranger)
    assert "this board was Dash (node 2)" in shop.provision("Engine", dash)


def test_the_stores_own_refusal_names_the_board_too(shop):
    shop.describe(*BY_ENGINE)
    refusal = shop.refusal(("one", 3), shop.new_board(("one", 2)), "--erase")
    assert refusal.startswith("this board is node 2, not node 3")
    assert "key-not-new: the board holds this key" in refusal


def test_leaving_a_group_draws_the_advice_to_rotate_it_until_that_is_done(shop):
    shop.describe(*BY_ENGINE)
    dash = shop.new_board("Dash")
    shop.describe(BY_ENGINE[0])
    assert shop.provision("Dash", dash) == ""  # no stream uses that key
    shop.describe(BY_ENGINE[0], "0x20 two Pump Engine")
    advice = f"`canseal rotate --network {shop.path} --key-file {shop.key_path('two')}`"
    assert advice in shop.provision("Dash", dash)
    shop.rotate("two", left_out=[2])
    assert shop.provision("Dash", dash) == ""


def test_a_key_for_another_cipher_is_refused_with_the_command_for_the_right_one(shop):
    shop.describe("0x10 one Engine Dash")
    shop.path.write_text(shop.path.read_text().replace("ascon-aead128", "chaskey-12"))
    assert "`canseal keygen FILE --cipher chaskey-12`" in shop.refusal("Dash", Board())


def test_headers_tells_which_files_changed_and_which_are_left_over(shop):
    def generate():
        options = [str(shop.path), "--out", str(shop.folder), "--overwrite"]
        result = CliRunner().invoke(headers.command, options, catch_exceptions=False)
        return result.stdout.splitlines(), result.stderr.splitlines()

    engine, dash, pump = (shop.folder / f"canseal_{n}.h" for n in ("Engine", "Dash", "Pump"))
    (shop.folder / "canseal_mine.h").write_text("constexpr int kNodeNumber = 9;")
    shop.describe("0x10 one Engine Dash", "0x20 one Pump")
    assert generate() == ([f"Wrote {each}" for each in (engine, dash, pump)], [])
    shop.describe("0x10 one Engine Dash", "0x20 one Dash")
    generate()
    dash.write_text("edited")
    lines, (warning,) = generate()
    assert lines == [f"{engine} is unchanged", f"Wrote {dash}"]
    assert f"{pump} would rebuild node 3" in warning
    assert "`canseal blank`" in warning

    pump.unlink()
    shop.path.write_text(shop.path.read_text().replace("Dash", "Panel"))
    _, (warning,) = generate()
    assert f"{dash} is out of date, since node 2 is 'Panel' now" in warning
    assert "blank" not in warning
