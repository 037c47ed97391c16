"""The command as a user runs it, with PCs as the members of a virtual bus."""

from contextlib import ExitStack

import can
from click.testing import CliRunner

from canseal.bus import Membership, SecureBus, create_state
from canseal.cli import keys, rotate
from canseal.model import key_file
from canseal.model.ciphers import catalogue
from support.managed_fleet import COMMANDS, ONE_GROUP, network_text


def test_running_pcs_take_a_new_key_and_the_revoked_one_does_not(tmp_path):
    path, channel = tmp_path / "cart.toml", str(tmp_path)
    path.write_text(network_text(ONE_GROUP, {}))
    key_file.generate(tmp_path / COMMANDS, catalogue()["ascon-aead128"])
    words = ["--network", str(path), "--interface", "virtual", "--channel", channel]
    with ExitStack() as stack:
        nodes = []
        for name in ("pedal", "brakes", "remote"):
            member, state = Membership.load(path, name), tmp_path / f"{name}.state"
            create_state(member, state)
            bus = stack.enter_context(can.Bus(channel, "virtual"))
            nodes.append(stack.enter_context(SecureBus(bus, member, state)))
        for command, more in ((rotate.command, ["--without", "remote"]), (keys.command, [])):
            result = CliRunner().invoke(command, [*words, *more, "--patience", "120"])
            assert result.exit_code == 0, result.output
            assert "brakes 2 generation 1" in " ".join(result.output.split())
        assert [[*node.generations().values()] for node in nodes] == [[1], [1], [0]]
