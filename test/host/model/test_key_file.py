"""`canseal keygen`, and key files as people save and mistype them."""

import errno
import os
import stat
import tomllib
import traceback

import pytest
from click.testing import CliRunner

from canseal.cli import ciphers, keygen
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.ciphers import catalogue
from support.tool import canseal, cause_of, succeed

HEX = "9d4f1c7ab2e8035566c1f0aa3b7e9214"
GOOD = f'# Café\nformat = 1\ncipher = "xoodyak"\nkey = "{HEX}"\n\n[[given]]\nnode = 3\nepoch = 7\n'


def saved(folder, content):
    path = folder / "my bus.key"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def give(path, node, epoch):
    with key_file.locked(path) as file, key_file.giving(file, node, epoch, key_file.new_ticket()):
        pass


def test_keygen_makes_a_private_file_with_a_fresh_key_and_prints_none(tmp_path):
    keys = []
    for name, options in (("a", ()), ("b", ()), ("c", ("--cipher", "ascon-80pq"))):
        result = succeed("keygen", tmp_path / name, *options)
        table = tomllib.loads((tmp_path / name).read_text())
        assert table["key"] not in result.stdout + result.stderr
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600
        keys.append((table["format"], table["cipher"], bytes.fromhex(table["key"])))
    assert [(*head, len(key)) for *head, key in keys] == [
        *[(1, "ascon-aead128", 16)] * 2,
        (1, "ascon-80pq", 20),
    ]
    assert keys[0] != keys[1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "c"]


def test_keygen_and_ciphers_say_that_a_mac_hides_nothing(tmp_path):
    runner = CliRunner()
    made = runner.invoke(keygen.command, [str(tmp_path / "key"), "--cipher", "blake3"])
    assert "plain MAC, which hides nothing" in made.stdout
    assert len(key_file.read(tmp_path / "key").key) == 32
    lines = runner.invoke(ciphers.command).stdout.splitlines()
    marked = [line.split()[0] for line in lines if "plain MAC: hides nothing" in line]
    assert "blake3" in marked
    assert marked == [name for name, each in catalogue().items() if each.is_mac]


@pytest.mark.parametrize("hard_links", [True, False])
def test_nothing_is_overwritten(hard_links, tmp_path, monkeypatch):
    def unsupported(*_, **__):
        raise OSError(errno.EPERM, "no hard links")

    if not hard_links:
        monkeypatch.setattr(os, "link", unsupported)
    cipher = catalogue()["xoodyak"]
    key_file.generate(tmp_path / "key", cipher)
    first = key_file.read(tmp_path / "key")
    (tmp_path / "link").symlink_to(tmp_path / "nowhere")
    for name in ("key", "link"):
        with pytest.raises(CanSealError, match="never overwritten"):
            key_file.generate(tmp_path / name, cipher)
    assert key_file.read(tmp_path / "key") == first
    assert sorted(path.name for path in tmp_path.iterdir()) == ["key", "link"]


@pytest.mark.parametrize(
    ("name", "cipher", "cause"),
    [
        ("key", "none", "takes no key"),
        ("key", "all", "one cipher"),
        ("no/key", "xoodyak", "cannot write"),
    ],
)
def test_bad_keygen_options(name, cipher, cause, tmp_path):
    assert cause in cause_of(canseal("keygen", tmp_path / name, "--cipher", cipher))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "content",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.encode("cp1252"),
        GOOD.encode("utf-16-le"),
        GOOD.encode("utf-16-be"),
        GOOD.replace("\n", "\r\n").encode("utf-16"),
        GOOD.replace("\n", "\r"),
        GOOD.replace(HEX, f"0x{HEX[:8].upper()} {HEX[8:]}").replace("xoodyak", "Xoodyak"),
        GOOD.replace('"', "'").replace(" = ", "\xa0= ").rstrip(),
    ],
    ids=range(8),
)
def test_any_editor_may_have_saved_it(content, tmp_path):
    path = saved(tmp_path, content)
    file = key_file.read(path)
    assert (file.key.hex(), file.cipher.name, file.given) == (HEX, "xoodyak", {3: 7})
    assert HEX not in repr(file)

    give(path, 4, 1)
    again = key_file.read(path)
    assert (again.key.hex(), again.given) == (HEX, {3: 7, 4: 1})
    assert again.text.startswith("# Café\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no line `format = "),
        (HEX, "line 1: it is not TOML"),
        (GOOD.replace(f'"{HEX}"', HEX), "line 4: it is not TOML"),
        (GOOD.replace(f'"{HEX}"', f"0x{HEX}"), "line 4: the key must stand in quotes"),
        (GOOD.replace(HEX, HEX[:-1]), "line 4: the key has 31 hex digits; xoodyak takes 32"),
        (GOOD.replace(HEX, HEX[:-1] + "O"), "line 4: the key has a character that is no hex"),
        (GOOD.replace("\n\n", f'\nkey = "{HEX}"\n'), "line 5: a name is given a second time"),
        (GOOD.replace("\n\n", f"\n{HEX} = 1\n"), "line 5: a key file has only"),
        (GOOD + f"[{HEX}]\n[{HEX}]\n", "line 10: a name is given a second time"),
        (GOOD.replace("xoodyak", HEX), "line 3: no such cipher"),
        (GOOD.replace("xoodyak", "xodyak"), "did you mean xoodyak"),
        (GOOD.replace("format = 1", "format = 3"), "line 2: the file has a later format"),
        (GOOD.replace("format = 1", "format = true"), "line 2: it must be `format = 1`"),
        (GOOD.replace("given", "gave"), "line 6: a key file has only"),
        (GOOD + "[[given]]\nnode = 256\nepoch = 1\n", "line 9: each [[given]] has just"),
        (GOOD + "x = " + "[" * 5000, "it is not TOML"),
        (GOOD + "#" * 2**20, "larger than 1 MiB"),
    ],
    ids=range(17),
)
def test_a_fault_is_named_without_quoting_the_key(content, cause, tmp_path):
    with pytest.raises(CanSealError) as caught:
        key_file.read(saved(tmp_path, content))
    assert cause in str(caught.value)
    assert HEX[:8] not in "".join(traceback.format_exception(caught.value))


def test_noting_a_node_follows_a_link_to_the_one_copy(tmp_path):
    path = saved(tmp_path, GOOD)
    (tmp_path / "link").symlink_to(path)
    give(tmp_path / "link", 3, 9)
    assert key_file.read(path).given == {3: 9}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_lock_holds_against_another_cache_folder_and_a_link(tmp_path, monkeypatch):
    path, link = saved(tmp_path, GOOD), tmp_path / "elsewhere" / "link"
    link.parent.mkdir()
    link.symlink_to(path)
    monkeypatch.setattr(key_file, "_LOCK_SECONDS", 0)
    monkeypatch.setenv("CANSEAL_CACHE_DIR", str(tmp_path / "one"))
    with key_file.locked(path):
        monkeypatch.setenv("CANSEAL_CACHE_DIR", str(tmp_path / "two"))
        for name in (path, link):
            with pytest.raises(CanSealError, match="another run of canseal"), key_file.locked(name):
                pass
            assert key_file.read(name).given == {3: 7}


def test_a_hard_linked_file_is_read_but_gives_out_no_number(tmp_path):
    path = saved(tmp_path, GOOD)
    (tmp_path / "twin").hardlink_to(path)
    with pytest.raises(CanSealError, match="has a second name"):
        give(path, 4, 1)
    assert key_file.read(path).given == {3: 7}


def test_without_its_lock_no_number_is_given_out(tmp_path):
    path = saved(tmp_path, GOOD)
    (tmp_path / "my bus.key.lock").mkdir()  # which stops root too, unlike a read-only folder
    with pytest.raises(CanSealError, match=r"cannot lock .* must be able to write"):
        give(path, 4, 1)
    assert key_file.read(path).given == {3: 7}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write another user's key file")
def test_a_run_under_sudo_leaves_the_file_and_its_lock_to_their_owner(tmp_path):
    path = saved(tmp_path, GOOD)
    os.chown(path, 1234, -1)
    give(path, 4, 1)
    assert [each.stat().st_uid for each in tmp_path.iterdir()] == [1234, 1234]


def test_a_change_that_heeds_no_lock_is_not_overwritten(tmp_path):
    path = saved(tmp_path, GOOD)
    with key_file.locked(path) as file:
        saved(tmp_path, GOOD + "[[given]]\nnode = 4\nepoch = 1\n")
        with (
            pytest.raises(CanSealError, match="changed by something else"),
            key_file.giving(file, 4, 1, bytes(4)),
        ):
            pass


def test_an_unfinished_number_is_in_use_to_a_reader_that_knows_no_tickets(tmp_path):
    path = saved(tmp_path, GOOD)
    with key_file.locked(path) as file, key_file.giving(file, 4, 9, b"tick"):
        text = path.read_text()
    assert tomllib.loads(text) == tomllib.loads(GOOD + "[[given]]\nnode = 4\nepoch = 9\n")
    give(saved(tmp_path, text.replace("\n", "\r\n").encode("utf-16")), 5, 1)
    assert [key_file.read(path).ticket_of(node) for node in (3, 4, 5)] == [None, b"tick", None]
    later = saved(tmp_path, text.replace("(format 1)", "(format 2)"))
    assert key_file.read(later).ticket_of(4) is None
