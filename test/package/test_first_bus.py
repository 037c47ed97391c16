"""The guide, followed from its first page to its last as it is written."""

import re
import shlex
import shutil
import tomllib

import click
import pytest

from canseal import network
from canseal.cli.main import canseal
from support.tool import ROOT

GUIDE = ROOT / "docs" / "guide"
MOST_WORDS = 5000
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def in_order():
    pages, name = {}, "overview.md"
    while name:
        pages[name] = (GUIDE / name).read_text(encoding="utf-8")
        following = re.search(r"^Next: \[.*\]\((.*)\)$", pages[name], re.MULTILINE)
        name = following and following[1] not in pages and following[1]
    return pages


PAGES = in_order()


def test_the_pages_are_numbered_and_each_leads_to_the_next():
    assert sorted(PAGES) == sorted(page.name for page in GUIDE.iterdir())
    titles = [text.splitlines()[0].removeprefix("# ") for text in PAGES.values()]
    assert [int(title.split(".")[0]) for title in titles] == list(range(1, len(PAGES) + 1))
    assert re.findall(r"^Next: \[(.*)\]", "".join(PAGES.values()), re.MULTILINE) == titles[1:]


def test_the_guide_is_short():
    assert sum(len(text.split()) for text in PAGES.values()) <= MOST_WORDS


def untimed(lines):
    """Without the simulator's first column, which any change to the library moves."""
    return [re.sub(r"^\d+\.\d+ ", "", line) for line in lines]


def run(line, capsys):
    """A command for real boards only has to name options that exist."""
    program, *words = shlex.split(line)
    if program == "cp":
        shutil.copy(*words)
    elif "PORT" in words:
        command = canseal.get_command(click.Context(canseal), words[0])
        options = {name for each in command.params for name in each.opts}
        assert {word for word in words if word.startswith("--")} <= options
    else:
        assert program == "canseal"
        assert not canseal.main(words, standalone_mode=False)
    return capsys.readouterr().out.splitlines()


def follow(page, folder, capsys):
    """A console block shows what its last command prints, or the start or the end of that."""
    for name, language, text in BLOCK.findall(PAGES[page]):
        lines = text.splitlines()
        if name:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        elif language == "sh":
            for line in lines:
                run(line, capsys)
        else:
            assert language == "console"
            *_, printed = [run(line[2:], capsys) for line in lines if line.startswith("$ ")]
            shown = [line for line in lines if not line.startswith("$ ") and line != "..."]
            assert shown
            if "..." in lines:
                printed = printed[: len(shown)] if lines[-1] == "..." else printed[-len(shown) :]
            assert untimed(printed) == untimed(shown)


def test_the_examples_print_what_the_guide_shows(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    follow("examples.md", ROOT, capsys)
    named = set(re.findall(r"`(\w+)`", PAGES["examples.md"]))
    assert {example.name for example in (ROOT / "examples").iterdir()} <= named


def test_a_reader_gets_from_an_empty_folder_to_a_decoded_log(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = list(PAGES)
    for page in names[names.index("sketch.md") :]:
        follow(page, tmp_path, capsys)
    assert (tmp_path / "frames.csv").is_file()


@pytest.mark.parametrize(
    ("lines", "keygen"),
    re.findall(r"^\| .*? \| (`.*`) \| `(canseal keygen .*?)`", PAGES["algorithm.md"], re.MULTILINE),
)
def test_each_choice_of_algorithm_fits_its_key(lines, keygen, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (bus,) = (text for name, _, text in BLOCK.findall(PAGES["first-bus.md"]) if name == "bus.toml")
    added = "\n".join(re.findall(r"`(.*?)`", lines))
    (tmp_path / "bus.toml").write_text(bus.replace("bus.key", "new.key") + added)
    run(keygen, capsys)
    run("canseal headers bus.toml --out headers", capsys)
    (stream,) = network.load(tmp_path / "bus.toml").streams
    assert stream.cipher == tomllib.loads((tmp_path / "new.key").read_text())["cipher"]


def test_the_readmes_sketch_is_part_of_the_guides():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (sketch,) = (text for _, language, text in BLOCK.findall(readme) if language == "cpp")
    assert sketch in PAGES["sketch.md"]


def test_every_diagnosis_has_its_advice():
    header = (ROOT / "src" / "canseal" / "node" / "diagnosis.h").read_text()
    texts = re.findall(r'DIAGNOSIS\(\w+, "([^":]+)', header)
    assert len(texts) >= 10
    assert [text for text in texts if f"| {text} |" not in PAGES["troubleshooting.md"]] == []
