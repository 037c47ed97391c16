"""`canseal capture` on serial ports, with what goes wrong on a desk."""

import os
import signal
import subprocess
import time

import pytest
import serial

from canseal.console.pair import Patience
from canseal.errors import CanSealError
from canseal.simulator import LiveSimulation
from canseal.study.bench.experiment import Experiment
from canseal.study.bench.plan import Plan
from canseal.study.bench.rigs import JUMPERS
from support.tool import CANSEAL, canseal, cause_of, rows, succeed


def arguments(ports, out):
    return ["capture", "--sender", ports[0], "--receiver", ports[1], "--out", str(out)]


def wait_for_text(path, text):
    deadline = time.monotonic() + 120
    while not (path.exists() and text in path.read_bytes()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("reset_on_open", [True, False])
def test_boards_are_captured_whether_or_not_opening_resets_them(boards, reset_on_open, tmp_path):
    with LiveSimulation(boards(reset_on_open=reset_on_open), wires=JUMPERS) as simulation:
        for name in ("first", "second"):
            succeed(*arguments(simulation.ports, tmp_path / name), "--runs", 10)
            frames = rows(tmp_path / name / "frames.csv")
            assert [(row["run"], row["ok"]) for row in frames] == [
                (f"{n + 1}", "1") for n in range(10)
            ]


@pytest.mark.parametrize("slow", [0, 1])
def test_either_board_may_come_up_first(boards, slow, tmp_path):
    nodes = boards()
    nodes[slow] = boards(bootloader=True)[slow]
    with LiveSimulation(nodes, wires=JUMPERS, real_time=True) as simulation:
        succeed(*arguments(simulation.ports, tmp_path), "--runs", 3)
    assert [row["ok"] for row in rows(tmp_path / "frames.csv")] == ["1"] * 3


def test_swapped_ports_are_named_and_the_folder_stays_usable(boards, tmp_path):
    with LiveSimulation(boards(), wires=JUMPERS) as simulation:
        sender, receiver = simulation.ports
        cause = cause_of(canseal(*arguments((receiver, sender), tmp_path)))
        assert f"swapped: use --sender {sender} --receiver {receiver}" in cause
        succeed(*arguments(simulation.ports, tmp_path), "--runs", 1)


@pytest.mark.parametrize(
    ("pick", "wires", "cause"),
    [
        (lambda boards: [boards()[0]] * 2, (), "runs the sender sketch"),
        (lambda boards: [boards()[0], boards(cipher="none")[1]], JUMPERS, "the same cipher"),
        (lambda boards: boards(module=False), JUMPERS, "no module answers"),
        (lambda boards: boards(), (), "D4 and D5 stay high"),
    ],
)
def test_a_wrong_set_up_is_named(boards, pick, wires, cause, tmp_path):
    with LiveSimulation(pick(boards), wires=wires) as simulation:
        assert cause in cause_of(canseal(*arguments(simulation.ports, tmp_path)))


def test_a_broken_bus_is_reported_with_its_registers_for_each_bit_rate(boards, tmp_path):
    with LiveSimulation(boards(), wires=JUMPERS) as simulation:
        simulation.unplug(1)
        result = canseal(*arguments(simulation.ports, tmp_path), "--bitrate", "500000,125000")
    assert "not-acknowledged" in cause_of(result)
    assert "cnf=80A503" in result.stderr
    assert "cnf=83A503" in result.stderr


def test_a_port_with_something_else_on_it_is_named(boards, tmp_path):
    other_end, port = os.openpty()
    plan = Plan((500_000,), ("aead",), ("extended",), ("off",), runs=1, payload=b"T")
    experiment = Experiment(plan, tmp_path, lambda *_: None, Patience(for_answer=1))
    with (
        LiveSimulation(boards(), wires=JUMPERS) as simulation,
        pytest.raises(CanSealError, match=f"{os.ttyname(port)} is silent: .* sender's port"),
    ):
        experiment.measure((os.ttyname(port), simulation.ports[1]))
    os.close(other_end)
    os.close(port)


def test_a_port_that_another_program_holds_is_named(boards, tmp_path):
    with LiveSimulation(boards()) as simulation, serial.Serial(simulation.ports[1], exclusive=True):
        assert "another program" in cause_of(canseal(*arguments(simulation.ports, tmp_path)))


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda simulation, tool: simulation.pull_usb(0), "lost the sender"),
        (lambda simulation, tool: simulation.pull_usb(1), "lost the receiver"),
        (lambda simulation, tool: simulation.reset(0), "was reset"),
        (lambda simulation, tool: simulation.reset(1), "was reset"),
        (lambda simulation, tool: tool.send_signal(signal.SIGINT), "interrupted"),
        (lambda simulation, tool: tool.terminate(), "interrupted"),
    ],
)
def test_every_row_so_far_is_kept(boards, mishap, cause, tmp_path):
    with LiveSimulation(boards(), wires=JUMPERS, real_time=True) as simulation:
        command = [CANSEAL, *arguments(simulation.ports, tmp_path), "--runs", "60000"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as tool:
            try:
                wait_for_text(tmp_path / "logs" / "sender.log", b" run=22 ")
                wait_for_text(tmp_path / "logs" / "receiver.log", b" run=22 ")
                mishap(simulation, tool)
                stderr = tool.communicate(timeout=120)[1]
            finally:
                tool.kill()
    message = cause_of(subprocess.CompletedProcess(command, tool.returncode, "", stderr))
    frames = rows(tmp_path / "frames.csv")
    assert cause in message
    assert f"{len(frames)} frames so far kept" in message
    assert [(row["run"], row["ok"]) for row in frames[:20]] == [
        (f"{n + 1}", "1") for n in range(20)
    ]
    assert (tmp_path / "report.html").exists()


def test_boards_that_run_a_mac_are_measured_in_auth_mode(boards, tmp_path):
    with LiveSimulation(boards(cipher="kmac256"), wires=JUMPERS) as simulation:
        succeed(*arguments(simulation.ports, tmp_path), "--runs", 2)
    frames = [(row["cipher"], row["mode"], row["ok"]) for row in rows(tmp_path / "frames.csv")]
    assert frames == [("kmac256", "auth", "1")] * 2
