import contextlib
import time

import can
import pytest

from canseal.bus import Membership, SecureBus, create_state
from support.traffic import write_network


@pytest.fixture
def stack():
    with contextlib.ExitStack() as exits:
        yield exits


@pytest.fixture
def wire(stack, tmp_path):
    return lambda: stack.enter_context(can.Bus(str(tmp_path), "virtual"))


@pytest.fixture
def member(tmp_path):
    """Writes a network of these streams, and returns what loads a node's part in it."""

    def write(*streams, **settings):
        path = write_network(tmp_path / "bus.toml", *streams, **settings)
        # A fleet's bridge for these layouts takes seconds to compile, and test_fleet.py has one.
        if any(stream.keys() & {"seal_id", "fd", "profile"} for stream in streams):
            path.write_text("rotation = false\n" + path.read_text())
        return lambda name: Membership.load(path, name)

    return write


@pytest.fixture
def join(stack, tmp_path):
    """Starts a node, with a state file that is created the first time."""

    def start(bus, membership, **options):
        stack.callback(bus.shutdown)
        state = tmp_path / f"{membership.number}.state"
        if not state.exists():
            create_state(membership, state)
        return stack.enter_context(SecureBus(bus, membership, state, **options))

    return start


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never came about"
            time.sleep(0.005)
        return result

    return wait
