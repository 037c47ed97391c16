"""A plan of a network file's SecOC streams."""

from click.testing import CliRunner

from canseal.cli import plan
from support.traffic import CMAC, write_network

DBC = 'VERSION ""\nBU_: board pc\nBO_ 288 Speed: 4 board\n SG_ v : 0|8@1+ (1,0) [0|255] "" pc\n'


def planned(folder, **settings):
    stream = {"name": "Speed", "id": 288, "length": 4, "sender": "board", "receivers": ["pc"]}
    network = write_network(folder / "bus.toml", stream | {"data_id": 1, **settings}, cipher=CMAC)
    (folder / "bus.dbc").write_text(DBC)
    arguments = [folder / "bus.dbc", "--network", network, "--period", "Speed=100"]
    return CliRunner().invoke(plan.command, list(map(str, arguments))).output


def test_a_plan_has_each_profiles_odds_and_warns_of_replays(tmp_path):
    third = planned(tmp_path, profile="secoc-3")
    second = planned(tmp_path, profile="secoc-2", accept_replays=True)
    assert f"once in {2**28:,}" in third
    assert f"once in {2**24:,}" in second
    assert "anyone can replay a frame on 0x120" in second
    assert "anyone can replay" not in third
