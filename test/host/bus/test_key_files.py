"""Key files and state files when a process is killed, and when others can read them."""

import functools
import itertools
import sys

import can
import pytest

from canseal.bus import Membership, SecOcStream, SecureBus, create_state
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.ciphers import catalogue
from canseal.model.spec import Spec
from support.frame_model import TEST_KEY
from support.pc_node import killed
from support.traffic import CMAC, write_key

# The forked children only write files.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def member_in(folder):
    folder.mkdir(exist_ok=True)
    return Membership(2, write_key(folder / "key"), sends={"Out": Spec(0x120)})


def start(member, state):
    with can.Bus(str(state), "virtual") as bus:
        SecureBus(bus, member, state).shutdown()


def holders(folder):
    return sorted(each.name for each in folder.iterdir() if TEST_KEY.hex() in each.read_text())


@pytest.fixture
def pc(tmp_path):
    member = member_in(tmp_path / "pc")
    create_state(member, tmp_path / "pc" / "state")
    return member


def test_the_same_call_finishes_a_state_file_and_no_other_does(pc, tmp_path):
    expected = [pc.key_file.read_text(), pc.key_file.with_name("state").read_text()]
    for step in itertools.count():
        folder = tmp_path / str(step)
        member, state = member_in(folder), folder / "state"
        if not killed(lambda member=member, state=state: create_state(member, state), step):
            break
        file = key_file.read(member.key_file)
        if file.given:
            with pytest.raises(CanSealError, match="would repeat nonces"):
                create_state(member, folder / "other")
        if not file.given or file.ticket_of(2):  # or else all was done
            create_state(member, state)
        assert [member.key_file.read_text(), state.read_text()] == expected
        assert sorted(each.name for each in folder.iterdir()) == ["key", "key.lock", "state"]
    assert step > 12


def test_whatever_a_kill_leaves_of_the_key_ends_as_the_real_files_do(pc, tmp_path):
    left = set()
    for step in range(4):
        (folder := tmp_path / str(step)).mkdir()
        member = Membership(2, write_key(folder / "bus.key"), pc.sends)
        create = functools.partial(create_state, member, folder / "pc.state")
        assert killed(create, step, ["replace", "rename"])
        left.update(holders(folder))
    assert len(left - {"bus.key", "pc.state"}) == 4
    assert {name.rpartition(".")[2] for name in left} == {"key", "state"}


def test_a_state_file_that_has_run_is_not_made_again_from_its_ticket(pc, tmp_path, monkeypatch):
    member, state = member_in(tmp_path), tmp_path / "state"
    monkeypatch.setattr(key_file, "finish", lambda *_: None)
    create_state(member, state)
    assert key_file.read(member.key_file).ticket_of(2)
    start(member, state)
    with pytest.raises(CanSealError, match="never overwritten"):
        create_state(member, state)
    state.unlink()
    with pytest.raises(CanSealError, match="would repeat nonces"):
        create_state(member, state)


@pytest.mark.parametrize("platform", [sys.platform, "darwin"])
def test_the_next_start_clears_what_a_killed_save_left(pc, platform, monkeypatch):
    state = pc.key_file.with_name("state")
    monkeypatch.setattr(sys, "platform", platform)
    assert killed(lambda: start(pc, state), 0, ["replace"])
    assert len(holders(state.parent)) == 3
    start(pc, state)
    assert holders(state.parent) == ["key", "state"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_kill_while_waiting_for_the_disk_leaves_no_copy(pc):
    state = pc.key_file.with_name("state")
    assert killed(lambda: start(pc, state), 0, ["fsync"])
    assert holders(state.parent) == ["key", "state"]


def test_the_second_name_that_a_killed_keygen_left_is_cleared(pc, tmp_path):
    key = tmp_path / "key"
    assert killed(lambda: key_file.generate(key, catalogue()["ascon-aead128"]), 0, ["unlink"])
    assert key.stat().st_nlink == 2
    create_state(Membership(2, key, pc.sends), tmp_path / "state")
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o604])
def test_whatever_reads_a_key_file_warns_if_others_can_too(pc, mode, tmp_path, caplog):
    secoc = write_key(tmp_path / "secoc", CMAC)
    uses = [
        (pc.key_file, lambda: start(pc, pc.key_file.with_name("state"))),
        (pc.key_file, lambda: create_state(Membership(3, pc.key_file, pc.sends), tmp_path / "3")),
        (secoc, lambda: SecOcStream(secoc, 0x123, 1)),
    ]
    for path, use in uses:
        path.chmod(mode)
        caplog.clear()
        use()
        warning = f"{path} is open to other users, and holds a key: run `chmod 600` on it"
        assert caplog.messages == ([] if mode == 0o600 else [warning])
