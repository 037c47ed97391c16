"""Bad input ends in one line that names the cause, and `canseal sim` runs any sketch."""

import os
import re
import resource
import subprocess

import pytest

from support.tool import CANSEAL, ROOT, canseal, cause_of, succeed

SKETCHES = (ROOT / "sketches" / "sender", ROOT / "sketches" / "receiver")
EXAMPLE = ROOT / "examples" / "SealAndOpen"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bench", "either --sim"),
        ("bench --sim --sender a --receiver b", "either --sim"),
        ("bench --sim --board due", "'due' is not one of uno, mega, nano-every"),
        ("bench --sim --board nano-every", "cannot run nano-every"),
        ("bench --sim --cipher rot13", "no cipher 'rot13'"),
        ("bench --sim --mode aead,", "'' is not one of aead"),
        ("bench --sim --bitrate 500k", "'500k' is not a bit rate"),
        ("bench --sim --runs 0", "--runs"),
        ("bench --sim --payload 0102030405", "1 to 4 bytes, not 5"),
        ("bench --sim --key " + "xy" * 16, "not whole bytes in hex"),
        ("bench --sim --key " + "ab" * 20, "20 bytes; ascon-aead128 takes 16"),
        ("bench --sender /no/a --receiver /no/b", "/no/a does not exist"),
        ("capture --sender /no/a --receiver /no/a", "both /no/a"),
        ("capture --sender /dev/null --receiver /dev/zero", "does not work as a serial port"),
        ("capture --sender COM98 --receiver COM99", "COM98 does not exist"),
    ],
)
def test_bad_measuring_options(line, cause, tmp_path):
    result = canseal(*line.split(), "--out", tmp_path)
    assert cause in cause_of(result)
    assert len(result.stderr.splitlines()) == 1
    assert "xyxy" not in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((ROOT / "missing.ino", "--seconds", 1), "does not exist"),
        ((ROOT / "docs", "--seconds", 1), "is not a sketch"),
        ((ROOT / "LICENSE", "--seconds", 1), "LICENSE"),
        ((EXAMPLE, "--seconds", "nan"), "not a number of seconds"),
        ((EXAMPLE, "--seconds", 1, "--reset", "0"), "not NODE@SECONDS"),
        ((EXAMPLE, "--seconds", 1, "--reset", "1@0.5"), "no node 1"),
        ((EXAMPLE, "--seconds", 1, "--reset", "0@2"), "after the run's end"),
        ((EXAMPLE, "--seconds", 1, "--log", ROOT / "LICENSE"), "--overwrite"),
    ],
)
def test_bad_sim_options(options, cause):
    result = canseal("sim", *options)
    assert cause in cause_of(result)
    assert len(result.stderr.splitlines()) == 1


def test_a_sketch_that_does_not_compile_is_quoted(tmp_path):
    sketch = tmp_path / "my sketch.ino"
    sketch.write_text("void setup() {}\nvoid loop() { blink(); }\n")
    assert re.search(r"my sketch.ino:2:.*blink", cause_of(canseal("sim", sketch, "--seconds", 1)))


def test_sim_prints_serial_lines_resets_boards_and_logs_the_bus(tmp_path):
    events = ("--type", "0@0.2:run 2", "--reset", "1@0.5", "--log", tmp_path / "bus.log")
    printed = succeed("sim", "--board", "uno", *SKETCHES, "--seconds", 0.7, *events).stdout
    lines = [line.split(" ", 2) for line in printed.splitlines()]
    times = [float(line[0]) for line in lines]
    assert times == sorted(times)
    starts = [(float(time) > 0.5, node) for time, node, text in lines if text.startswith("#1 ")]
    assert sorted(starts) == [(False, "0"), (False, "1"), (True, "1")]
    bus = (tmp_path / "bus.log").read_text().splitlines()
    assert len(bus) == 5
    assert re.fullmatch(r"\(\d+\.\d{6}\) can0 12345678#9EAF8831E200DD01", bus[3])


def test_the_in_memory_example_shows_each_status_on_an_uno_beside_a_mega():
    sketch = EXAMPLE / "SealAndOpen.ino"
    printed = succeed("sim", "--board", "uno", sketch, "--board", "mega", sketch, "--seconds", 0.1)
    lines = [line.split(" ", 2) for line in printed.stdout.splitlines()]
    for board in "01":
        assert [text for _, node, text in lines if node == board][2:] == [
            "seal: ok",
            "open with one bit changed: bad-tag",
            "open: ok",
            "Test",
            "open again: duplicate",
        ]


def test_a_full_disk_spares_the_old_log_of_a_simulation(tmp_path):
    log = tmp_path / "bus.log"
    arguments = ["sim", *SKETCHES, "--seconds", "0.4", "--type", "0@0.2:run 2", "--log", log]
    succeed(*arguments)
    old = log.read_text()
    result = subprocess.run(
        [CANSEAL, *arguments, "--overwrite"],
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},  # the limit would leave it cut short
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) // 2,) * 2),
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert f"cannot write {log}" in cause_of(result)
    assert [path.read_text() for path in tmp_path.iterdir()] == [old]


def test_ctrl_c_among_the_imports_is_no_traceback(tmp_path, monkeypatch):
    (tmp_path / "click.py").write_text("raise KeyboardInterrupt")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    result = subprocess.run([CANSEAL], capture_output=True, text=True, timeout=600, check=False)
    assert (result.returncode, result.stderr) == (130, "canseal: interrupted\n")
