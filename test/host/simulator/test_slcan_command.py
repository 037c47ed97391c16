"""`canseal sim --slcan`: its link, its ends, and CanSeal's own tools on the adapter."""

import fcntl
import os
import signal
import subprocess
import termios
import time
from contextlib import closing
from pathlib import Path

import can
import pytest

from canseal import simulator
from canseal.cli.real_time import RealTimeRun
from canseal.errors import CanSealError
from canseal.simulator import Node
from canseal.simulator.link import clear_place, linked
from support.slcan_run import PATIENCE_SECONDS, SlcanRun, wait_until
from support.tool import CANSEAL, canseal, cause_of, succeed


@pytest.fixture
def link(tmp_path):
    return tmp_path / "can"


@pytest.fixture
def echo(uno, program):
    return program("can_echo", uno)


@pytest.fixture
def pty():
    ends = os.openpty()
    yield os.ttyname(ends[1])
    for end in ends:
        os.close(end)


@pytest.fixture
def spawn():
    started = []

    def spawn(*arguments, under=()):
        simulator.build()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([*under, CANSEAL, "sim", *map(str, arguments)], **pipes))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(
    ("number", "length", "status"),
    [
        (signal.SIGTERM, [], 0),
        pytest.param(signal.SIGINT, ["--seconds", 1000], 130, marks=pytest.mark.sweep),
        pytest.param(signal.SIGHUP, [], 0, marks=pytest.mark.sweep),
    ],
)
def test_a_signal_ends_the_run_cleanly(spawn, uno, program, echo, link, number, length, status):
    image, log = link.with_name("eeprom"), link.with_name("log")
    log.write_text("an older log\n")
    options = ["--eeprom", f"0:{image}", "--reset", "0@0.1", "--log", log, "--overwrite", *length]
    process = spawn(program("count_starts", uno), echo, "--slcan", link, *options)
    assert [process.stdout.readline().split()[1:] for _ in range(2)] == [
        ["0", "start", "0"],
        ["0", "start", "1"],
    ]
    with can.Bus(str(link), "slcan", ignore_config=True, sleep_after_open=0) as bus:
        bus.send(can.Message(arbitration_id=1, is_extended_id=False))
        wait_until(lambda: log.read_text().split()[2::3] == ["001#", "401#"])
    process.send_signal(number)
    assert process.wait(PATIENCE_SECONDS) == status
    assert "Traceback" not in process.stderr.read()
    assert image.read_bytes() == b"\x01" + b"\xff" * 1023
    assert sorted(link.parent.iterdir()) == [image, log]


def test_each_link_is_an_adapter_of_its_own(spawn, echo, link):
    other = link.with_name("other")
    process = spawn(echo, "--slcan", link, "--slcan", other)
    wait_until(lambda: link.exists() and other.exists())
    settings = {"interface": "slcan", "ignore_config": True, "sleep_after_open": 0}
    with can.Bus(str(link), **settings) as first, can.Bus(str(other), **settings) as second:
        for sender, listener, can_id in ((first, second, 1), (second, first, 2)):
            assert listener.get_version(PATIENCE_SECONDS) == (10, 13)  # so it has been opened
            sender.send(can.Message(arbitration_id=can_id, is_extended_id=False))
            heard = [bus.recv(PATIENCE_SECONDS) for bus in (listener, listener, sender)]
            assert [each.arbitration_id for each in heard] == [can_id, *[0x400 + can_id] * 2]
    process.terminate()
    assert process.wait(PATIENCE_SECONDS) == 0
    assert list(link.parent.iterdir()) == []


def test_the_link_of_a_killed_run_is_replaced_and_removed_at_the_end(spawn, echo, link):
    killed = spawn(echo, "--slcan", link)
    wait_until(link.exists)
    assert "in use by a program" in cause_of(canseal("sim", echo, "--slcan", link))
    made = link.lstat().st_mtime_ns
    killed.kill()
    wait_until(lambda: not link.exists() or link.stat().st_ctime_ns > made)
    assert link.is_symlink()
    succeed("sim", echo, "--slcan", link, "--seconds", 0.1)
    assert not link.is_symlink()


@pytest.mark.sweep
def test_a_client_that_dies_with_exclusive_use_keeps_nobody_out(spawn, echo, link):
    ordinary_user = ["setpriv", "--bounding-set=-sys_admin"] if os.geteuid() == 0 else []
    spawn(echo, "--slcan", link, under=ordinary_user)
    wait_until(link.exists)
    port = os.open(link, os.O_RDWR | os.O_NOCTTY)
    claimed = Path(os.ttyname(port))
    fcntl.ioctl(port, termios.TIOCEXCL)  # as SavvyCAN does
    os.close(port)
    wait_until(lambda: link.resolve() != claimed and link.exists())
    with can.Bus(str(link), "slcan", ignore_config=True, sleep_after_open=0) as bus:
        bus.send(can.Message(arbitration_id=1, is_extended_id=False))
        assert bus.recv(PATIENCE_SECONDS).arbitration_id == 0x401


def test_simulated_time_never_runs_ahead_of_the_clock(uno, echo, link):
    simulator.build()
    started = time.monotonic()
    assert list(simulator.run([Node(uno, echo)], 0.3, slcan=link)) == []
    assert time.monotonic() - started >= 0.3


def test_only_a_run_in_real_time_takes_further_events(uno, program, link):
    nodes = [Node(uno, program("count_starts", uno))]
    with closing(simulator.run(nodes, 1000, slcan=link)) as run:
        assert next(run).text == "start 0"
        assert run.send(simulator.Reset(0, 0)).text == "start 1"
    assert not link.is_symlink()
    run = simulator.run(nodes, 1)
    next(run)
    with pytest.raises(CanSealError, match="only a run with `slcan`"):
        run.send(simulator.Reset(0, 0))


def test_time_that_is_lost_is_counted(uno, echo, link):
    with SlcanRun([Node(uno, echo)], link) as run:
        children = Path(f"/proc/self/task/{run.thread.native_id}/children")
        (child,) = map(int, children.read_text().split())
        run.let_pass(0)
        os.kill(child, signal.SIGSTOP)
        time.sleep(0.5)
        os.kill(child, signal.SIGCONT)
        run.until(lambda: run.lost_seconds > 0.2)


@pytest.mark.parametrize(("lags", "warnings"), [([0, 0.4], 0), ([0.1, 0.6, 0.7, 2.5], 2)])
def test_falling_behind_is_said_once_and_summed_up(capsys, lags, warnings):
    with RealTimeRun(open_ended=False) as run:
        for lag in lags:
            run.note_lag(lag)
    said = capsys.readouterr().err.splitlines()
    assert len(said) == warnings
    assert not said or ("cannot keep up" in said[0] and "2.5 s behind" in said[1])


@pytest.mark.parametrize("kind", ["file", "empty file", "folder", "link", "dangling link", "fifo"])
def test_nothing_of_the_users_is_replaced(uno, echo, link, kind):
    {
        "file": lambda: link.write_text("precious"),
        "empty file": link.touch,
        "folder": link.mkdir,
        "link": lambda: link.symlink_to(echo),
        "dangling link": lambda: link.symlink_to(link.with_name("unplugged")),
        "fifo": lambda: os.mkfifo(link),
    }[kind]()
    before = link.lstat()
    with pytest.raises(CanSealError, match="exists and is no link from an earlier run"):
        simulator.run([Node(uno, echo)], 0.1, slcan=link)
    assert link.lstat()[:7] == before[:7]


def test_a_link_is_stale_if_its_pty_is_younger(link, pty):
    link.symlink_to(pty)
    with pytest.raises(CanSealError, match="in use"):
        clear_place(link)
    os.utime(link, (0, time.time() - 60), follow_symlinks=False)
    clear_place(link)
    assert not link.is_symlink()


def test_a_file_that_takes_the_links_place_stays(link, pty):
    with linked(link, pty):
        link.unlink()
        link.write_text("precious")
    with pytest.raises(CanSealError, match="cannot make the link"), linked(link, pty):
        pass
    assert link.read_text() == "precious"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--slcan {0} --ports", "--ports does not go with --slcan"),
        ("--slcan {0} --log {0}", "cannot be both"),
        ("--slcan {0} --eeprom 0:{0}", "cannot be both"),
        ("--slcan {0}2 --slcan {0} --log {0}", "cannot be both"),
        ("--slcan {0} --slcan {0}", "each adapter needs a link of its own"),
        ("--slcan {0}/can", "there is no folder"),
        ("--log {0}", "Missing option '--seconds'"),
    ],
)
def test_mistakes_are_named_before_anything_is_made(echo, link, options, cause):
    assert cause in cause_of(canseal("sim", echo, *options.format(link).split()))
    assert list(link.parent.iterdir()) == []
