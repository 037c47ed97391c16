"""`canseal sim` warns of a sketch whose driver is for another chip."""

import struct

import pytest
from click.testing import CliRunner

from canseal import simulator
from canseal.cli.sim import command

CLASSIC = b"_ZN7canseal15BufferedMcp2515ILh8ELm10000000EE5firstE\0"
FD = b"_ZN7canseal10MailboxSetINS_12ArduinoClockENS_7mcp25189FifoRanksEE6finishEhNS_6StatusE\0"


def elf(symbols):
    """With one section, which holds its own name and those of the symbols."""
    names = b"\0.strtab\0" + symbols
    header = struct.pack("<2H5I6H", 2, 83, 1, 0, 0, 52, 0, 52, 0, 0, 40, 2, 1)
    section = struct.pack("<10I", 1, 3, 0, 0, 132, len(names), 0, 0, 1, 0)
    return b"\x7fELF\1\1\1".ljust(16, b"\0") + header + bytes(40) + section + names


@pytest.mark.parametrize(
    ("content", "fitted", "advice"),
    [
        (elf(FD), "mcp2515", "0:mcp2518fd"),
        (elf(CLASSIC), "mcp2518fd", "0:mcp2515"),
        (elf(FD), "mcp2517fd", ""),
        (elf(CLASSIC), "mcp2515", ""),
        (elf(CLASSIC + FD), "mcp2515", ""),
        (elf(b"_ZN7canseal4NodeE\0mcp2518_of_another_library\0"), "mcp2515", ""),
        (elf(FD)[:70], "mcp2515", ""),
        (b":00000001FF\n", "mcp2515", ""),
    ],
    ids=["fd", "classic", "2517", "fits", "both", "foreign", "cut", "hex"],
)
def test_only_a_certain_mismatch_is_warned_of(monkeypatch, tmp_path, content, fitted, advice):
    monkeypatch.setattr(simulator, "build", lambda: None)
    monkeypatch.setattr(simulator, "run", lambda *_, **__: [])
    (path := tmp_path / "firmware").write_bytes(content)
    result = CliRunner().invoke(command, [str(path), "--seconds", "1", "--controller", fitted])
    assert result.exit_code == 0
    assert result.output.partition("give --controller ")[2].strip() == advice
