"""Provisioning groups with the real firmware, and the stores that it has always made."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from canseal import simulator
from canseal.boards import BOARDS
from canseal.cli import blank, provision
from canseal.console.records import scan_line
from canseal.firmware.project import Project
from canseal.model import node_keys
from canseal.model.ciphers import catalogue
from canseal.provision import sketch
from firmware.portability import builds
from firmware.portability.test_nano_every import emulate
from support import examples
from support.sizes import size_of
from support.tool import ROOT
from support.workshop import Board

SAMPLES = Path(__file__).parent / "samples"
NODE_KEY = bytes(range(0xC0, 0xD0))


def sample(name):
    return bytes.fromhex(re.sub("#.*", "", (SAMPLES / f"{name}.txt").read_text()))


@pytest.mark.parametrize(
    ("name", "keys"), [("seed", ["one"]), ("format_2", ["one", "fast", "two", "three"])]
)
def test_the_stores_stay_byte_for_byte_as_they_are(name, keys, shop, monkeypatch):
    shop.describe(*(f"{n + 1} {key} Engine Dash" for n, key in enumerate(keys)))
    for n, key in enumerate(keys):
        file = shop.key(key)
        file.path.write_text(file.text.replace(file.key.hex(), f"{n}{n}a{n}" * 8))
    monkeypatch.setattr(node_keys, "new_key", lambda cipher: node_keys.NodeKey(cipher, NODE_KEY))
    shop.provision("Dash", board := Board())
    assert board.eeprom == Board(sample(name)).eeprom

    frozen = Board(sample(name))
    shop.check_holds_just_its_keys("Dash", frozen)
    assert shop.invoke(frozen, "--status").stdout.startswith("status=ok node=2")


@pytest.mark.parametrize(
    ("board", "count", "key"),
    [
        ("uno", 16, "k"),
        pytest.param("uno", 37, "k", marks=pytest.mark.sweep),
        pytest.param("mega", 64, "wide", marks=pytest.mark.sweep),
    ],
)
def test_many_groups_on_a_simulated_board(board, count, key, shop, monkeypatch):
    keys = [key, *(f"k{n}" for n in range(1, count))]
    shop.describe(*(f"{n + 1} {each} Engine Dash" for n, each in enumerate(keys)))
    monkeypatch.undo()
    options = [*shop.options_for("Engine"), "--board", board, "--eeprom", shop.image]
    result = CliRunner().invoke(provision.command, list(map(str, options)))
    assert result.stdout.endswith(f"epoch=0 format=2 groups={count}\n")
    shop.check_holds_just_its_keys("Engine", Board(shop.image.read_bytes()))


@pytest.mark.parametrize("board", ["uno", pytest.param("mega", marks=pytest.mark.sweep)])
def test_a_simulated_board_has_the_stock_brown_out_level_and_says_so(board, tmp_path):
    with sketch.on_image(BOARDS[board], tmp_path / "image") as connection:
        found = connection.brown_out(BOARDS[board])
    assert (found.fuse, found.level) == (0xFD, "2.7V(simulated)")


@pytest.mark.sweep
def test_a_trial_key_runs_again_after_blanking_and_carries_on_from_the_epoch(tmp_path):
    image, uno = tmp_path / "image", BOARDS["uno"]
    image.write_bytes(Board(sample("format_2")).eeprom)
    node = simulator.Node(uno, examples.project("Loopback").build(), eeprom=image)

    def hears_itself():
        return any("received" in line.text for line in simulator.run([node], 1.5))

    assert not hears_itself()
    assert CliRunner().invoke(blank.command, ["--eeprom", str(image)]).exception is None
    assert hears_itself()
    assert Board(image.read_bytes()).epoch > 32768


def gauged_firmware():
    """The sketch, which answers `fuse` with its deepest stack too."""
    folder = ROOT / "build" / "gauged" / "provision"
    shutil.copytree(ROOT / "sketches" / "provision", folder, dirs_exist_ok=True)
    gauge = (ROOT / "test" / "firmware" / "sketches" / "StackDepth" / "StackDepth.ino").read_text()
    gauge = gauge.replace("serialEvent", "reportStack")
    text = (folder / "provision.ino").read_text().replace("runFuse();", "reportStack();")
    (folder / "provision.ino").write_text(f"void reportStack();\n{text}{gauge}")
    flags = sketch.project(BOARDS["uno"]).sketch_flags
    return Project(BOARDS["uno"], folder, sketch_flags=flags).build()


def test_the_sketchs_stack_stays_clear_of_its_order_on_an_uno():
    one_key = sketch.Order(0, catalogue()["ascon-aead128"], 0, 1, sketch.Flag(0), NODE_KEY)
    groups = tuple(sketch.GroupKey(n, 0, bytes([n + 1]) * 16) for n in range(2))
    orders = [replace(one_key, groups=groups[:count]) for count in (2, 1, 0)]
    steps = [(each, step) for each in orders for step in ("compare", "claim", "write")]
    commands = [command for step in steps for command in sketch.order_commands(*step)]
    commands += [("status", bytes(2)), ("blank", bytes(3)), ("fuse", b"")]
    events, seconds = [], 0.1
    for name, data in commands:
        events.append(simulator.Type(seconds, 0, f"{name} {sketch.argument(data)}\n"))
        seconds += 1.2 if name in ("claim", "write", "blank") else 0.03
    elf = gauged_firmware()
    board = simulator.Node(BOARDS["uno"], elf, module=False)
    printed = "\n".join(each.text for each in simulator.run([board], seconds, events=events))
    assert "error" not in printed
    deepest = int(re.search(r"stack (\d+)", printed)[1])
    print(size_of(elf), deepest)
    room_for_interrupts = 64
    assert size_of(elf).ram + deepest + room_for_interrupts <= 2048


@pytest.mark.sweep
@builds.needs_gcc_7
def test_the_nano_everys_chip_takes_four_groups_only_where_they_fit(tmp_path):
    def writing(offset):
        groups = tuple(sketch.GroupKey(n, n + 7, bytes([n]) * 16) for n in range(4))
        order = sketch.Order(offset, catalogue()["xoodyak"], 0, 1, sketch.Flag(0), NODE_KEY)
        return sketch.order_commands(replace(order, groups=groups), "write")

    commands = [*writing(22), *writing(0), ("status", bytes(2)), ("fuse", b"")]
    typed = "".join(f"{name} {sketch.argument(data)}\n" for name, data in commands)
    elf = builds.nano_every(16_000_000).link(ROOT / "sketches" / "provision", tmp_path)
    printed = emulate(elf, 16_000_000, 1.5, typed.encode())
    records = [record for line in printed.splitlines() for record in scan_line(line)]

    def found(kind, field):
        return [each.fields[field] for each in records if each.kind == kind]

    assert found("error", "code") == ["store-out-of-range"]
    assert (found("store", "status"), found("group", "generation")) == (["ok"], [*"789", "10"])
    assert found("fuse", "brown_out") == [str(0x54)]
