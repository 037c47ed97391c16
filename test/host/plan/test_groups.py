"""`canseal plan --network` where a node has several key files."""

import pytest

from canseal.boards import BOARDS
from canseal.plan import costs
from support.planning import by_name, planned, run
from support.traffic import ASCON, write_network

UNO = costs.shipped(BOARDS["uno"])
MAC = "chaskey-12"
BRAKE = {"name": "Brake", "id": 1, "length": 4, "sender": "pc", "receivers": ["board"]}
HEAT = {"name": "Heat", "id": 2, "length": 4, "sender": "board", "receivers": ["third"]}
HEAT |= {"key_file": "sub/<i>.key", "cipher": MAC}


@pytest.fixture
def arguments(tmp_path):
    def make(*streams, **more):
        (tmp_path / "bus.dbc").write_text('VERSION ""\nBU_: pc\nBO_ 2047 Other: 1 pc\n')
        path = write_network(tmp_path / "bus.toml", *streams, **more)
        return tmp_path / "bus.dbc", "--network", path, "--period", "*=10"

    return make


def test_each_stream_is_charged_with_its_own_algorithm(arguments):
    board = by_name(planned(*arguments(BRAKE, HEAT))["nodes"])["board"]
    opening, mac = UNO.timings[ASCON].cycles["aead"]["standard"][1], UNO.timings[MAC].cycles["auth"]
    cycles = 100 * (opening + mac["standard"][0]) + mac["extended"][0] / 0.8
    assert board["cpu_load"] == pytest.approx(cycles / 16e6, rel=1e-3)
    own, other = UNO.ram[ASCON], UNO.ram[MAC]
    group = other.group + other.spare
    assert board["ram_bytes"] == own.node + own.fleet + own.inbox + group + other.outbox


def test_a_slow_algorithm_delays_the_nodes_other_groups(arguments):
    def brake_ms(cipher):
        found = planned(*arguments(BRAKE, HEAT | {"cipher": cipher}))
        return by_name(found["message_list"])["Brake"]["response_secured_ms"]

    assert brake_ms("xoodyak") > brake_ms(MAC) + 0.5


@pytest.mark.parametrize(
    ("line", "saved"), [("rotation = false", "fleet"), ("prepared = false", "prepared")]
)
def test_what_a_node_does_without_saves_its_ram(arguments, line, saved):
    usual, less = (by_name(planned(*arguments(BRAKE, board=each))["nodes"]) for each in ("", line))
    savings = {name: usual[name]["ram_bytes"] - less[name]["ram_bytes"] for name in usual}
    assert savings == {"board": getattr(UNO.ram[ASCON], saved), "pc": 0}


def test_who_can_forge_what(arguments):
    found = planned(*arguments(BRAKE, HEAT))
    assert found["groups"] == [
        {"key_file": "bus.key", "cipher": ASCON, "messages": ["Brake"], "holders": ["board", "pc"]},
        {
            "key_file": "sub/<i>.key",
            "cipher": MAC,
            "messages": ["Heat"],
            "holders": ["board", "third"],
        },
    ]
    assert {n["name"]: n["can_forge"] for n in found["nodes"]} == {"board": 1, "pc": 0, "third": 1}
    shared = planned(*arguments(BRAKE, HEAT | {"key_file": "./bus.key", "cipher": ASCON}))
    assert [each["can_forge"] for each in shared["nodes"]] == [1, 1, 2]


def test_the_keys_table_is_printed_and_stays_text_in_the_page(arguments, tmp_path):
    printed = run(*arguments(BRAKE, HEAT), "--html", tmp_path / "plan.html").output
    assert "sub/<i>.key  chaskey-12     board, third  Heat" in printed
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert "sub/&lt;i&gt;.key" in page
    assert "<i>.key" not in page


@pytest.mark.parametrize(("groups", "size"), [(3, 234), (4, 255), (5, 278)])
def test_a_store_must_fit_the_board(arguments, groups, size):
    streams = [BRAKE | {"name": f"S{n}", "id": n, "key_file": f"{n}.key"} for n in range(groups)]
    found = planned(*arguments(*streams), "--board", "nano-every")
    assert by_name(found["nodes"])["board"]["store_bytes"] == size
    problem = f"The Nano Every's 256 bytes of EEPROM are too few for the keys of board ({size})"
    assert any(each.startswith(problem) for each in found["problems"]) == (size > 256)


def test_the_algorithm_without_figures_is_named(arguments, own_results):
    found = planned(*arguments(BRAKE, HEAT), *own_results)
    assert found["notes"][0].startswith(f"There are no CPU figures for {MAC} in auth mode")


@pytest.mark.parametrize("board", ["uno", "mega"])
def test_a_heavy_node_is_planned_as_its_header_has_it(arguments, board):
    both = [BRAKE, BRAKE | {"sender": "board", "receivers": ["pc"]}] * 2
    streams = [each | {"name": f"S{n}", "id": n} for n, each in enumerate(both)]
    streams[2:] = [each | {"seal_id": 0x100 + each["id"]} for each in streams[2:]]
    found = planned(*arguments(*streams, board="rotation = true"), "--board", board)
    nodes, is_small = by_name(found["nodes"]), board == "uno"
    assert nodes["board"]["ram_bytes"] - nodes["pc"]["ram_bytes"] == is_small * UNO.ram[ASCON].fleet
    assert (
        any(note.startswith("Too heavy") and note.endswith(": pc.") for note in found["notes"])
        == is_small
    )
