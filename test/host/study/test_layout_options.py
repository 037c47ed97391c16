"""What `canseal bench` refuses or leaves out before it builds anything."""

import pytest
from click.testing import CliRunner

from canseal.cli import bench
from canseal.errors import CanSealError
from canseal.study.bench.study import Study


class StartedError(Exception):
    pass


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Gives the command's result, which ends where the building would start."""

    def start(study, ciphers, jobs):
        with study.experiment.journal.changing(ciphers[0].name):
            pass  # which saves the run's conditions
        raise StartedError([each.name for each in ciphers], study.with_memory(ciphers[-1]))

    monkeypatch.setattr(Study, "run", start)
    monkeypatch.setattr(bench.simulator, "build", lambda: None)
    out = str(tmp_path / "out")
    return lambda line: CliRunner().invoke(bench.command, ["--sim", *line.split(), "--out", out])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--payload 0102030405", "give --layout detached, or --layout compact for two frames"),
        ("--layout compact --payload " + "00" * 9, "1 to 8 bytes, not 9"),
        ("--tag-bytes 6 --payload 010203", "with a tag of 6 bytes has 1 to 2 bytes, not 3"),
        ("--tag-bytes 2", "3 to 6 bytes, not 2"),
        ("--tag-bytes 0", "3 to 6 bytes, not 0"),
        ("--tag-bytes 4 --cipher none", "only the study's single frame"),
        ("--layout detached --tag-bytes 4", "a tag of 7 bytes, not 4"),
        ("--layout detached --mode aead,noad", "mode aead or auth, not noad"),
        ("--layout detached --cipher all,ascon-prfshort", "only 16 bytes of input"),
        ("--layout detached --driver autowp", "only the study's single frame"),
        ("--layout inline", "add --fd"),
        ("--data-bitrate 2000000", "add --fd"),
        ("--fd --layout compact", "inline or detached, not compact"),
        ("--fd --tag-bytes 5", "4, 8, 12 or 16 bytes, not 5"),
        ("--fd --tag-bytes 16 --cipher tinyjambu-128", "a tag of 8 bytes, not 16"),
        ("--fd --payload " + "00" * 56, "1 to 55 bytes, not 56"),
        ("--fd --cipher romulus-t", "too little RAM"),
        ("--fd --crystal 16", "--crystal is the MCP2515's"),
        ("--fd --bitrate 125000,500000 --data-bitrate 250000", "below --bitrate 500000"),
        ("--profile secoc-1 --layout detached", "--profile or --layout, not both"),
        ("--profile secoc-1 --cipher ascon-aead128", "uses aes-128-cmac, not ascon-aead128"),
        ("--profile secoc-1 --cipher aead", "uses aes-128-cmac"),
        ("--profile secoc-1 --mode aead", "its mode is auth"),
        ("--profile secoc-1 --tag-bytes 4", "24 bits, not 4 bytes"),
        ("--profile secoc-3 --payload 0102030405", "1 to 4 bytes, not 5"),
    ],
)
def test_a_bad_combination_is_refused_before_any_file_is_made(run, line, cause, tmp_path):
    error = run(line).exception
    assert isinstance(error, CanSealError)
    assert cause in str(error)
    assert not (tmp_path / "out").exists()


def test_a_group_goes_without_what_the_layout_refuses_and_says_so(run):
    result = run("--layout detached --cipher macs")
    names, with_memory = result.exception.args
    assert "chaskey-12" in names
    assert "ascon-prfshort" not in names
    assert "left out: ascon-prfshort cannot have a detached seal" in result.stderr
    assert not with_memory


@pytest.mark.parametrize("ciphers", ["", "--cipher all"])
def test_a_profile_brings_its_own_mac(run, ciphers):
    assert run(f"--profile secoc-3 {ciphers}").exception.args[0] == ["aes-128-cmac"]


@pytest.mark.parametrize(
    "other", ["", "--fd --layout detached", "--fd --tag-bytes 12", "--fd --data-bitrate 1000000"]
)
def test_a_run_resumes_only_in_its_own_layout(run, other):
    run("--fd")
    assert isinstance(run("--fd --layout inline --tag-bytes 8 --resume").exception, StartedError)
    assert "another layout (inline, 8-byte tag, CAN FD" in str(run(f"{other} --resume").exception)
