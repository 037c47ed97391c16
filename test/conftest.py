import functools
import os
import re
from pathlib import Path

import pytest

from canseal.boards import BOARDS
from canseal.model.ciphers import catalogue
from canseal.simulator import Node
from canseal.study.bench.rigs import build_sketches
from support import direct_build

# The tests build into the checkout, and leave the user's own cache alone.
os.environ.setdefault("CANSEAL_CACHE_DIR", str(Path(__file__).parents[1] / "build" / "cache"))
# Without its bytecode, each run of the tool would compile every module again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
direct_build.install()


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: listed in test/slow_tests.txt")
    config.addinivalue_line("markers", "sweep: repeats a test over many settings; `make sweeps`")


def listed_in(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    slow, sweeps = listed_in("slow_tests.txt"), re.compile("|".join(listed_in("sweep_tests.txt")))
    for item in items:
        if item.nodeid.startswith(slow):
            item.add_marker("slow")
        if sweeps.search(item.nodeid):
            item.add_marker("sweep")


@pytest.fixture(scope="session")
def boards():
    """Gives a sender and a receiver Node."""
    build = functools.cache(
        lambda board, cipher: build_sketches(BOARDS[board], catalogue()[cipher])
    )

    def pair(board="uno", cipher="ascon-aead128", **options):
        return [Node(BOARDS[board], image, **options) for image in build(board, cipher)]

    return pair
