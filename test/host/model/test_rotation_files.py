"""Key file format 2 and the node keys file. The two samples are frozen, and must always open."""

import stat
import traceback
from dataclasses import replace

import pytest

from canseal.errors import CanSealError
from canseal.model import key_file, node_keys
from canseal.model.ciphers import catalogue
from canseal.model.key_file import Phase, Rotation
from canseal.model.node_keys import Held

A, B, C, D = (digits * 8 for digits in ("a1b2", "c3d4", "e5f6", "0718"))
KEY_FILE = f"""\
# Café
format = 2
cipher = "xoodyak"
generation = 2
key = "{A}"
left_out = [9]

[next]
generation = 3
key = "{B}"
phase = "use"
holders = [1, 4]

[[retired]]
generation = 1
key = "{C}"

[[retired]]
generation = 0
key = "{D}"

[[given]]
node = 1
epoch = 7

[[given]]
node = 9
epoch = 262145
"""
NODE_KEYS = f"""\
# CanSeal's node keys. Keep them secret, off every node and out of version control.
# `canseal provision` and `canseal rotate` rewrite this file, so use only this one copy.
format = 1

[[node]]
number = 1
name = "Bremse \\"vorn\\" #1"
cipher = "xoodyak"
key = "{A}"
groups = ["commands.key", "../keys/télémétrie.key"]
unfinished = true

[[earlier]]
node = 1
cipher = "ascon-aead128"
key = "{B}"

[[node]]
number = 3
name = "display"
groups = ["commands.key"]
revoked = true

[[held]]
node = 1
group = "commands.key"
epoch = 70
unrecorded_epoch = 1

[[sender]]
stream = "0x120"
group = "commands.key"
node = 1
"""


def saved(folder, text, encoding="utf-8"):
    (folder / "sample.key").write_bytes(text.encode(encoding))
    return folder / "sample.key"


@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_the_frozen_key_file_is_read_and_written_as_it_was(end, encoding, tmp_path):
    path = saved(tmp_path, KEY_FILE.replace("\n", end), encoding)
    file = key_file.read(path)
    keys = file.keys()
    assert [(each.generation, each.key.hex()) for each in keys] == [(3, B), (2, A), (1, C), (0, D)]
    assert (file.generation, file.key.hex(), file.given) == (2, A, {1: 7, 9: 262145})
    assert file.next == Rotation(3, bytes.fromhex(B), Phase.USE, frozenset({1, 4}))
    assert (file.next.use_begun, file.holders) == (True, {1, 4})
    assert "key=" not in repr([file, keys])
    key_file.save_rotated(file)
    assert path.read_text(encoding="utf-8") == KEY_FILE


def test_format_1_is_generation_0_and_keeps_comments_and_tickets_when_it_is_rotated(tmp_path):
    path = saved(tmp_path, f'format = 1\ncipher = "xoodyak" # the cart\nkey = "{A}"\n')
    with pytest.raises(KeyboardInterrupt), key_file.giving(key_file.read(path), 4, 9, b"tick"):
        raise KeyboardInterrupt
    old = key_file.read(path)
    assert (old.generation, old.next, len(old.keys())) == (0, None, 1)
    key_file.save_rotated(replace(old, next=Rotation(1, bytes(16))))
    new = key_file.read(path)
    assert (new.key, new.given, new.ticket_of(4)) == (old.key, {4: 9}, b"tick")
    assert new.text.startswith("# the cart\n")
    assert not new.next.use_begun


def test_a_node_that_was_left_out_is_a_holder_once_it_is_given_the_key_again(tmp_path):
    path = saved(tmp_path, KEY_FILE)
    with key_file.locked(path) as file, key_file.giving(file, 9, 300000, b"tick"):
        pass
    after = key_file.read(path)
    assert (after.holders, after.given) == ({1, 4, 9}, {1: 7, 9: 300000})
    assert (after.keys(), after.next) == (file.keys(), file.next)


def test_the_frozen_node_keys_are_read_and_written_as_they_were(tmp_path):
    path = saved(tmp_path, NODE_KEYS.replace("\n", "\r\n"), "utf-8-sig")
    file = node_keys.read(path)
    brakes = file.nodes[1]
    assert [(each.cipher.name, each.key.hex()) for each in brakes.candidates] == [
        ("xoodyak", A),
        ("ascon-aead128", B),
    ]
    assert brakes.groups == (tmp_path / "commands.key", tmp_path.parent / "keys/télémétrie.key")
    assert (brakes.name, brakes.unfinished, file.revoked) == ('Bremse "vorn" #1', True, {3})
    assert file.senders == {("0x120", tmp_path / "commands.key"): 1}
    assert file.held == {(1, tmp_path / "commands.key"): Held(70, 1)}
    assert "\\xa1" not in repr(file)
    assert A not in repr(file)
    node_keys.save(file)
    assert path.read_text(encoding="utf-8") == NODE_KEYS


def test_a_node_from_its_provisioning_to_its_revocation_and_back(tmp_path):
    path = node_keys.path_for(tmp_path / "cart.toml")
    first, second, third = (node_keys.new_key(catalogue()["xoodyak"]) for _ in range(3))
    one, two = tmp_path / "one.key", tmp_path / "two.key"
    with node_keys.locked(path) as file:
        file = node_keys.begin_provisioning(file, 2, "pump", first, [one])
        file = node_keys.begin_provisioning(file, 2, "pump", second, [two])
        assert file.nodes[2].candidates == (second, first)
        file = node_keys.finish_provisioning(file, 2)
        assert file.nodes[2].candidates == (second,)
        file = node_keys.forget_group(node_keys.revoke(file, {2: "pump"}), two, [2, 7])
        assert second.key.hex() not in path.read_text()
        assert (file.revoked, file.nodes[2].groups) == ({2}, (one,))
        file = node_keys.begin_provisioning(file, 2, "pump", third, [one])
        assert file.revoked == {2}
        file = node_keys.finish_provisioning(file, 2)
        with pytest.raises(CanSealError, match="in use by another"), node_keys.locked(path, 0):
            pass
    assert (node_keys.read(path), file.revoked) == (file, set())
    assert (path.name, stat.S_IMODE(path.stat().st_mode)) == ("cart.nodes.key", 0o600)
    path.write_text(file.text + "# mine\n")
    with pytest.raises(CanSealError, match="changed by something else"):
        node_keys.save(file)


@pytest.mark.parametrize(
    ("module", "old", "new", "cause"),
    [
        (key_file, "format = 2", "format = 1", "line 4: a key file has only"),
        (key_file, "generation = 2\n", "", "no line `generation = "),
        (key_file, "generation = 2", "generation = 65536", "line 4: `generation` is a whole"),
        (key_file, "generation = 3", "generation = 2", "line 8: the generation of [next] must"),
        (key_file, "generation = 0", "generation = 1", "line 19: this generation is given twice"),
        (key_file, D, D[1:], "line 20: the key has 31 hex digits"),
        (key_file, '"use"', f'"{A}"', "line 11: the phase is one of"),
        (key_file, 'phase = "use"\n', "", "line 8: each table `next` has just"),
        (key_file, "[1, 4]", "[0]", "line 12: `holders` is a list of numbers"),
        (key_file, "[next]", "[[next]]", "line 8: each table `next` has just"),
        (node_keys, "format = 1", "format = 2", "line 3: the file has a later format"),
        (node_keys, "format = 1", "", "is not a node keys file"),
        (node_keys, "revoked = true", "revokd = true", "line 18: each table `node` has just"),
        (node_keys, "revoked = true", 'revoked = "no"', "line 22: `revoked` is true or false"),
        (node_keys, "number = 3", "number = 1", "line 19: this node number is given twice"),
        (node_keys, f'key = "{A}"\n', "", "line 5: a [[node]] has a cipher and a key"),
        (node_keys, B, B + "00", "line 16: the key has 34 hex digits"),
        (node_keys, "node = 1\ncipher", "node = 2\ncipher", "line 14: no [[node]] has this"),
        (node_keys, "epoch = 70", "epoch = 0", "line 27: `epoch` is a whole number from 1"),
        (node_keys, '["commands.key"]', '"commands.key"', "line 21: `groups` is a list"),
    ],
    ids=range(20),
)
def test_a_fault_is_named_without_quoting_a_key(module, old, new, cause, tmp_path):
    sample = KEY_FILE if module is key_file else NODE_KEYS
    with pytest.raises(CanSealError) as caught:
        module.read(saved(tmp_path, sample.replace(old, new)))
    assert cause in str(caught.value)
    assert not any(
        key[:8] in "".join(traceback.format_exception(caught.value)) for key in (A, B, D)
    )
