"""What is built, and what is advised, fits the system."""

import platform
import shutil
import subprocess
import sys

import pytest

from canseal import simulator
from canseal.common import compiler
from canseal.errors import CanSealError
from canseal.firmware import system_toolchain

SYSTEMS = {
    "debian": ("linux", {"ID": "debian"}),
    "mint": ("linux", {"ID": "linuxmint", "ID_LIKE": "ubuntu"}),
    "fedora": ("linux", {"ID": "fedora"}),
    "unnamed": ("linux", None),
    "macos": ("darwin", None),
    "windows": ("win32", None),
}


@pytest.fixture
def pretend(monkeypatch, tmp_path):
    monkeypatch.setenv("CANSEAL_CACHE_DIR", str(tmp_path / "cache"))

    def be(system):
        name, release = SYSTEMS[system]

        def os_release():
            if release is None:
                raise FileNotFoundError
            return release

        monkeypatch.setattr(sys, "platform", name)
        monkeypatch.setattr(platform, "freedesktop_os_release", os_release)
        monkeypatch.setattr(platform, "machine", lambda: "arm64")

    return be


def build(library=True):
    return compiler.build(compiler.Recipe("it", "the test", "", ["-O2"], [], library=library))


def stand_in(folder, monkeypatch, script):
    (folder / "g++").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "g++").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")


@pytest.mark.parametrize(
    ("system", "library", "ending", "flags"),
    [
        ("debian", True, ".so", "-shared -fPIC -fvisibility=hidden -O2"),
        ("debian", False, "", "-O2"),
        ("macos", True, ".dylib", "-shared -fPIC -fvisibility=hidden -arch arm64 -O2"),
        ("windows", True, ".dll", "-shared -static -O2"),
        ("windows", False, ".exe", "-static -O2"),
    ],
)
def test_a_product_has_its_systems_form(system, library, ending, flags, pretend, monkeypatch):
    def run(command, cwd, **_):
        if "-o" in command:
            (cwd / command[-1]).write_text(" ".join(command))
        return subprocess.CompletedProcess(command, 0)

    pretend(system)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(subprocess, "run", run)
    product = build(library)
    assert product.suffix == ending
    assert f" -x none {flags} -o " in product.read_text()
    assert str(product.parent) not in product.read_text()


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        ("debian", "run `sudo apt install g++`"),
        ("mint", "run `sudo apt install g++`"),
        ("fedora", "install your system's package for what Debian calls g++"),
        ("unnamed", "install your system's package for what Debian calls g++"),
        ("macos", "run `xcode-select --install`"),
        ("windows", "install MSYS2, run `pacman -S mingw-w64-ucrt-x86_64-gcc`"),
    ],
)
def test_advice_on_a_missing_compiler(system, advice, pretend, monkeypatch):
    pretend(system)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(CanSealError) as caught:
        build()
    assert str(caught.value).startswith(f"the test needs g++: {advice}")


def test_the_placeholder_of_macos_is_no_compiler(pretend, tmp_path, monkeypatch):
    pretend("macos")
    stand_in(tmp_path, monkeypatch, "exit 1")
    with pytest.raises(CanSealError, match=r"needs g\+\+: run `xcode-select"):
        build()


@pytest.mark.parametrize("macros", ["-U__SIZEOF_POINTER__ -D__SIZEOF_POINTER__=2", "-D_WIN32"])
def test_a_compiler_for_another_target_is_named(macros, pretend, tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, f'exec {shutil.which("g++")} {macros} "$@"')
    with pytest.raises(CanSealError, match=r"needs a g\+\+ that fits this \d\d-bit Python"):
        build()


@pytest.mark.parametrize(("system", "way_on"), [("windows", "WSL"), ("macos", "virtual machine")])
def test_the_simulator_says_that_it_needs_linux(system, way_on, pretend):
    pretend(system)
    with pytest.raises(CanSealError, match=f"runs on Linux only: .*{way_on}"):
        simulator.build()


@pytest.mark.parametrize(
    ("system", "advice"), [("debian", "apt install gcc-avr"), ("windows", ": unset it")]
)
def test_advice_on_a_chosen_toolchain_that_is_missing(system, advice, pretend, monkeypatch):
    pretend(system)
    monkeypatch.setenv("CANSEAL_TOOLCHAIN", "system")
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(CanSealError, match=advice):
        system_toolchain.is_chosen()


def test_equal_sources_share_a_product_wherever_they_are(tmp_path, monkeypatch):
    monkeypatch.setenv("CANSEAL_CACHE_DIR", str(tmp_path / "cache"))

    def built_from(name, status):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "it.h").write_text(f"int main() {{ return {status}; }}")
        recipe = compiler.Recipe("it", "the test", '#include "it.h"', [f"-I{folder}"], [folder])
        return compiler.build(recipe)

    first, equal, other = built_from("a", 3), built_from("b", 3), built_from("c", 4)
    assert first == equal
    assert [subprocess.call([each]) for each in (equal, other)] == [3, 4]
