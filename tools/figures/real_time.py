"""How many Unos `sim --slcan` can carry, and how soon a board's answer reaches the PC."""

import re
import resource
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import can

from canseal import simulator
from canseal.boards import BOARDS
from canseal.errors import CanSealError
from canseal.firmware.project import Project
from figures import ROOT, WORK
from figures.data import Part
from figures.markdown import table

_UNO = BOARDS["uno"]
_COUNTS = (1, 2, 3, 4, 6, 8)
_DRIVERS = ("polled", "buffered")
_SECONDS = 2
_ROUND_TRIPS = 500
_ECHO = """\
#include <CanSeal.h>
canseal::Mcp2515 can(10, canseal::Crystal::MHz16);
void setup() { can.begin(500000); }
void loop() {
  canseal::Frame frame;
  if (can.receive(frame) == canseal::Status::Ok) {
    can.send(frame);
  }
}
"""


def measure() -> Part:
    simulator.build()
    part: Part = {}
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "can")
        for driver in _DRIVERS:
            sender, receiver = (_example(name, driver) for name in ("Sender", "Receiver"))
            part[driver] = {str(n): _load([sender, *[receiver] * (n - 1)], link) for n in _COUNTS}
        return part | {"round trip": {"ms": _round_trip_ms(link)}}


def tables(part: Part) -> dict[str, str]:
    loads = ((int(n), *(part[driver][n] for driver in _DRIVERS)) for n in part["polled"])
    return {
        "real-time-load": table("Unos | polled driver | `BufferedMcp2515`", loads),
        "slcan-round-trip": f"{part['round trip']['ms']:.1f}",
    }


def _example(name: str, driver: str) -> simulator.Node:
    source = (ROOT / "examples" / name / f"{name}.ino").read_text(encoding="utf-8")
    polled, count = re.subn(r"BufferedMcp2515<\d+> can\((.*), 2\)", r"Mcp2515 can(\1)", source)
    if count != 1:
        raise CanSealError(f"examples/{name} no longer has the buffered driver")
    return _board(name, polled if driver == "polled" else source)


def _board(name: str, source: str) -> simulator.Node:
    sketch = WORK / name
    sketch.mkdir(parents=True, exist_ok=True)
    (sketch / f"{name}.ino").write_text(source, encoding="utf-8")
    return simulator.Node(_UNO, Project(_UNO, sketch).build())


def _load(nodes: list[simulator.Node], link: Path) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    list(simulator.run(nodes, _SECONDS, slcan=link))
    return round((spent() - before) / _SECONDS, 2)


def _round_trip_ms(link: Path) -> float:
    run = simulator.run([_board("Echo", _ECHO)], _ROUND_TRIPS / 100, slcan=link)
    message = can.Message(arbitration_id=0x123, data=bytes(8))
    times = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(lambda: list(run))
        while not (link.exists() or running.done()):
            time.sleep(0.01)
        with can.Bus(str(link), "slcan", ignore_config=True, sleep_after_open=0.2) as bus:
            for _ in range(_ROUND_TRIPS):
                start = time.perf_counter()
                bus.send(message)
                if bus.recv(1) is None:
                    raise CanSealError("the simulated board did not answer")
                times.append(time.perf_counter() - start)
    return round(statistics.median(times) * 1000, 2)
