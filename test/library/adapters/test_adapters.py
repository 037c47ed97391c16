"""The adapters as users meet them, with doubles in place of the other libraries."""

import csv
import json
import re
import subprocess
from configparser import ConfigParser
from pathlib import Path

import pytest

from canseal import simulator
from canseal.boards import BOARDS
from canseal.firmware.project import Project
from canseal.model.ciphers import catalogue
from canseal.study.bench.stack import DRIVERS, IMPLEMENTATIONS, Stack
from canseal.study.report.study import setups_of
from canseal.study.results.collect import collect
from canseal.study.results.details import read_details
from canseal.study.results.frames_reader import read_frames
from canseal.study.results.model import Results
from support.environments import DOUBLES
from support.tool import ROOT, canseal, cause_of, rows, succeed

UNO = BOARDS["uno"]
EXAMPLES = {
    "WithAutowp": ("autowp-mcp2515",),
    "WithArduinoCan": ("CAN",),
    "WithMcpCan": ("mcp_can",),
    "WithCrypto": ("Crypto", "CryptoLW"),
    "WithLwc": ("lwc-finalists",),
}
STUDY_STACK = (
    *("--driver", "arduino-can", "--library", DOUBLES / "CAN"),
    *("--implementation", "lwc-finalists", "--library", DOUBLES / "lwc-finalists"),
)


def example(name, sketch=None):
    libraries = tuple(DOUBLES / each for each in EXAMPLES[name])
    return Project(UNO, sketch or ROOT / "examples" / name, libraries=libraries).build()


def printed_by(*images):
    output = simulator.run([simulator.Node(UNO, image) for image in images], 0.8)
    return [each.text for each in output if isinstance(each, simulator.SerialLine)]


@pytest.mark.parametrize(
    "pair",
    [("WithAutowp", "WithArduinoCan"), ("WithMcpCan", "WithArduinoCan"), ("WithCrypto", "WithLwc")],
)
def test_the_examples_talk_to_each_other(pair):
    lines = printed_by(*map(example, pair))
    numbers = [int(line.split()[1]) for line in lines if line.startswith("received ")]
    assert len(numbers) >= 8
    assert numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def test_a_sketch_that_ignores_results_never_hears_ok_from_a_node_in_loopback():
    lines = printed_by(example("WithMcpCan", Path(__file__).parent / "sketches" / "LeftInLoopback"))
    assert lines == ["begin loopback", "poll loopback", "send loopback"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    options = ("--cipher", "tinyjambu-128", "--runs", 3, "--crystal", 8)
    succeed("bench", "--sim", *STUDY_STACK, *options, "--bitrate", "1000000,500000", "--out", out)
    return out, options


def test_another_stack_is_named_everywhere_and_never_pooled(study, tmp_path):
    out, options = study
    frames, summary = rows(out / "frames.csv"), rows(out / "summary.csv")
    assert [row["ok"] for row in frames] == ["1"] * 3
    assert [bool(row["skipped_reason"]) for row in summary] == [False, True]
    for row in frames + summary:
        assert (row["driver"], row["implementation"]) == ("arduino-can", "lwc-finalists")
    assert "driver arduino-can, implementation lwc-finalists" in (out / "report.html").read_text()
    assert "another --driver" in cause_of(
        canseal("bench", "--sim", *options, "--out", out, "--resume")
    )

    # Files from before these columns are ours.
    with (tmp_path / "frames.csv").open("w", newline="") as file:
        columns = list(frames[0])
        writer = csv.DictWriter(file, columns[: columns.index("driver")], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(frames)
    details = json.loads((out / "details.json").read_text())
    for each in details["boards"] + details["skipped"]:
        del each["driver"], each["implementation"]
    (tmp_path / "details.json").write_text(json.dumps(details))
    assert read_details(tmp_path / "details.json").results.skipped[0].driver == "canseal"
    both = read_frames(tmp_path / "frames.csv") + collect(sorted(out.glob("logs/*"))).frames
    setups = setups_of({"run": Results(frames=both)})
    assert [(each.driver, each.implementation, each.summaries[0].frames) for each in setups] == [
        ("canseal", "canseal", 3),
        ("arduino-can", "lwc-finalists", 3),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--implementation", "lwc-finalists"), "give --library DIR"),
        (("--library", DOUBLES / "CAN"), "holds nothing that --driver canseal"),
        (STUDY_STACK, "lwc-finalists has no ascon-aead128"),
        ((*STUDY_STACK, "--cipher", "ascon-128", "--memory"), "CanSeal's own ciphers"),
    ],
)
def test_a_stack_that_cannot_be_is_refused(options, cause, tmp_path):
    assert cause in cause_of(canseal("bench", "--sim", *options, "--out", tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_the_registry_supplies_only_what_is_not_at_hand():
    assert Stack().packages() == ()
    stack = Stack("autowp", "crypto", (DOUBLES / "Crypto",))
    assert stack.packages() == ("autowp/autowp-mcp2515", "rweather/CryptoLW")
    settings = ConfigParser()
    settings.read(ROOT / "platformio.ini")
    named = {name: section.get("lib_deps", "") for name, section in settings.items()}
    for choice in (*DRIVERS.values(), *IMPLEMENTATIONS.values()):
        assert set(choice.ciphers) <= set(catalogue())
        for package in filter(None, (need.package for need in choice.needs)):
            users = [name for name, deps in named.items() if package in deps.split()]
            assert users
            assert not any(
                name.removeprefix("env:") in settings["platformio"]["default_envs"]
                for name in users
            )


def compile_errors(source, *flags):
    core = "/usr/share/arduino/hardware/arduino/avr"
    system = (
        f"{core}/{each}" for each in ("cores/arduino", "variants/standard", "libraries/SPI/src")
    )
    command = ["avr-g++", "-mmcu=atmega328p", "-std=gnu++11", "-Os", "-Wall", "-Wextra", "-Isrc"]
    command += ["-DF_CPU=16000000L", "-DARDUINO=10808", "-Isketches/common", *flags]
    command += [f"-I{each}" for each in system] + [f"-I{each}" for each in DOUBLES.iterdir()]
    command += ["-S", "-o/dev/null", "-xc++", "-"]
    result = subprocess.run(
        command, input=source, cwd=ROOT, capture_output=True, text=True, check=False
    )
    return "\n".join(re.findall(r"(?m)^(?!/usr/).*(?:error|warning): .*|error: .*", result.stderr))


def after_every_library(can_header, *files):
    """MCP_CAN and autowp's library exclude each other. The first header's macros precede ours."""
    ciphers = (
        file.name
        for name in ("Crypto", "CryptoLW", "lwc-finalists")
        for file in sorted((DOUBLES / name).glob("*.h"))
    )
    return "".join(f'#include "{each}"\n' for each in (can_header, "CAN.h", *ciphers, *files))


@pytest.mark.parametrize("role", ["sender", "receiver"])
@pytest.mark.parametrize("driver", ["autowp", "mcp-can"])
def test_no_name_in_the_bench_clashes_with_a_library(role, driver):
    sketch = ROOT / "sketches" / role
    files = [*sketch.glob("*.ino"), *sketch.glob("*.cpp"), "bench_station.cpp"]
    source = after_every_library(DRIVERS[driver].needs[0].header, *files)
    flags = Stack(driver, "crypto").flags(catalogue()["ascon-128"])
    assert compile_errors(source, *flags) == ""


@pytest.mark.parametrize("sketch", sorted(ROOT.glob("examples/With*/*.ino")), ids=lambda s: s.stem)
def test_no_name_in_an_example_clashes_with_a_library(sketch):
    header = "mcp2515.h" if sketch.stem == "WithAutowp" else "mcp_can.h"
    assert compile_errors(after_every_library(header, sketch)) == ""


def test_an_mcp_can_header_that_was_skipped_or_is_another_librarys_is_named():
    errors = compile_errors("#include <mcp2515.h>\n#include <CanSealMcpCan.h>")
    assert "coryjfowler's mcp_can.h" in errors.splitlines()[0]


@pytest.mark.parametrize(
    ("cipher", "complaint"),
    [
        ("CryptoCipher<GCM<AES128>>", "AcceptWeakTag"),
        ("CryptoCipher<ChaChaPoly>", "AcceptWeakTag"),
        ("CryptoCipher<GCM<AES128>, ElephantDelirium>", "polynomial tags"),
        ("LwcCipher<romulus_m_cipher, RomulusM>", "AuthOnly"),
        ("LwcCipher<ascon128_cipher, Algorithm<16, 8, 16, CipherUse::Streams>>", "nonce of"),
        ("LwcCipher<ascon128_cipher, Algorithm<56, 16, 16, CipherUse::Streams>>", "key of"),
    ],
)
def test_an_unsafe_cipher_does_not_compile(cipher, complaint):
    source = f"""
        #include <CanSealCrypto.h>
        #include <CanSealLwc.h>
        using namespace canseal;
        Status start(Sealer<{cipher}>& sealer) {{ return sealer.begin(0); }}
    """
    assert complaint in compile_errors(source)
