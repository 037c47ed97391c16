"""The tool reads the files that the release wrote, and still writes what their readers expect."""

import json
import shutil
import tomllib

import pytest

from canseal.cli import main
from support.tool import canseal, cause_of, succeed

# These follow the library's size and speed, and the wording of its advice.
MAY_CHANGE = {"ram_bytes", "stack_bytes", "cpu_load", "response_secured_ms", "problems", "notes"}
# The release let guesses repeat, which halves the danger: see docs/reference/security.md.
CORRECTED = {"mean_days", "chance_per_day"}


def assert_keeps(released, today, path=()):
    """Every key is still there with its value, but there may be more keys."""
    if path and path[-1] in MAY_CHANGE | CORRECTED:
        assert type(today) is type(released), path
    elif isinstance(released, dict):
        for key, value in released.items():
            assert key in today, (*path, key)
            assert_keeps(value, today[key], (*path, key))
    elif isinstance(released, list):
        assert len(today) == len(released), path
        for index, pair in enumerate(zip(released, today, strict=True)):
            assert_keeps(*pair, (*path, index))
    elif isinstance(released, float):
        assert today == pytest.approx(released, rel=1e-6), path
    else:
        assert today == released, path


def test_a_plan_keeps_its_keys_and_their_meaning(samples):
    released = json.loads((samples / "plan" / "plan.json").read_text())
    today = json.loads(succeed("plan", samples / "plan" / "cart.dbc", "--json").stdout)
    ciphers = {each["cipher"]: each for each in today["ciphers"]}
    assert set(ciphers) >= {each["cipher"] for each in released["ciphers"]}
    # Only the cheapest and the dearest, whose verdicts a change of cost will not turn.
    released["ciphers"] = [released["ciphers"][0], released["ciphers"][-1]]
    today["ciphers"] = [ciphers[each["cipher"]] for each in released["ciphers"]]
    assert_keeps(released, today)
    # Whatever may change keeps its unit.
    for figure in ("cpu_load", "stack_bytes"):
        assert 1 / 3 < today[figure] / released[figure] < 3
    for figure in CORRECTED:
        assert 1 / 3 < today["forgery"][figure] / released["forgery"][figure] < 3


def test_serial_logs_give_the_same_results(samples, same_table, tmp_path):
    released, today = samples / "results", tmp_path / "today"
    succeed("import", released / "logs", "--out", today)
    for name in ("frames", "summary", "memory", "sizes", "macs"):
        same_table(released / f"{name}.csv", today / f"{name}.csv")
    details = (json.loads((each / "details.json").read_text()) for each in (released, today))
    assert_keeps(*details)


def test_a_results_folder_gives_the_same_figures(samples):
    printed = succeed("report", samples / "results", "--markdown", "statistics").stdout
    assert printed == (samples / "statistics.txt").read_text()


def test_a_finished_study_resumes_with_its_frames(samples, same_table, tmp_path):
    folder = samples / "results"
    released = shutil.copy(folder / "frames.csv", tmp_path / "frames.csv")
    study = ("--cipher", "ascon-aead128,chaskey-12", "--runs", 3)
    succeed("bench", "--sim", *study, "--out", folder, "--resume")
    same_table(released, folder / "frames.csv")


def test_every_command_keeps_its_options(samples):
    for name, *options in map(str.split, (samples / "options.txt").read_text().splitlines()):
        parameters = main.canseal.commands[name].params
        today = {option for each in parameters for option in (*each.opts, *each.secondary_opts)}
        assert today >= set(options), name


def test_provisioning_writes_the_same_store(samples):
    folder = samples / "modes"
    key_file, image = folder / "public-test.key", folder / "today.eeprom"
    released = tomllib.loads(key_file.read_text())
    command = ("provision", "--network", folder / "bus.toml", "--node", "Dash", "--eeprom", image)
    assert "node 2" in cause_of(canseal(*command))  # the key file has given that number out

    key_file.write_text(key_file.read_text().partition("\n[[given]]")[0])
    (folder / "bus.toml").write_text("rotation = false\n" + (folder / "bus.toml").read_text())
    succeed(*command)
    assert image.read_bytes() == (folder / "Dash.eeprom").read_bytes()
    assert_keeps({**released, "given": released["given"][1:]}, tomllib.loads(key_file.read_text()))
