"""What the TwoWay example costs an Uno with each algorithm that the manual recommends."""

import re

from canseal.boards import BOARDS
from canseal.errors import CanSealError
from canseal.firmware.image_size import ImageSize
from canseal.firmware.project import Project
from figures import ROOT, WORK
from figures.data import Part

_ENCRYPTED = r"StreamSpec(\1, 4)"
_READABLE = r"StreamSpec(\1, 4, Mode::Auth)"
_STREAMS = {
    "AsconAead128": _ENCRYPTED,
    "LongTags<AsconAead128>": r"StreamSpec(\1, 3, Mode::Aead, 4)",
    "Schwaemm128x128": _ENCRYPTED,
    "TinyJambu128": _ENCRYPTED,
    "Grain128Aead": _ENCRYPTED,
    "Chaskey12": _READABLE,
    "SipHash24": _READABLE,
    "Aes128Cmac": _READABLE,
    "LongTags<Aes128Cmac>": r"StreamSpec(\1, 3, Mode::Auth, 4)",
    "SecOcProfile1": r"SecOcSpec(\1, \2)",
}
ONLY_SERIAL = "void setup() { Serial.begin(115200); }\nvoid loop() {}\n"


def measure() -> Part:
    bare = size_of(ONLY_SERIAL)
    costs = {algorithm: size_of(two_way_on(algorithm)).over(bare) for algorithm in _STREAMS}
    return {name: {"flash": c.flash_bytes, "ram": c.static_ram_bytes} for name, c in costs.items()}


def two_way_on(algorithm: str) -> str:
    example = (ROOT / "examples" / "TwoWay" / "TwoWay.ino").read_text(encoding="utf-8")
    example, count = re.subn(
        r"StreamSpec\((standardId\((\w+)\)), 8\)", _STREAMS[algorithm], example
    )
    if count != 2:
        raise CanSealError("examples/TwoWay no longer declares two streams of 8 bytes")
    start = f"#include <CanSeal.h>\nusing namespace canseal;\nusing Cipher = {algorithm};\n"
    return start + example.replace("using Cipher = canseal::AsconAead128;", "")


def size_of(source: str) -> ImageSize:
    folder = WORK / "Choice"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Choice.ino").write_text(source, encoding="utf-8")
    return ImageSize.of(Project(BOARDS["uno"], folder).build())


if __name__ == "__main__":
    print("| `Node<...>` | flash | static RAM |\n|---|--:|--:|")
    for name, cost in measure().items():
        print(f"| `{name}` | {cost['flash']:,} | {cost['ram']} |")
