"""Ways to get the sketches running with a cipher, on boards or in the simulator."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from canseal.boards import Board
from canseal.common.paths import project_root
from canseal.firmware.project import Project
from canseal.model.ciphers import Cipher
from canseal.simulator import LiveSimulation, Node, Wire
from canseal.study.bench.layout import STUDY_LAYOUT, BenchLayout
from canseal.study.bench.stack import OUR_STACK, Stack
from canseal.study.logs.events import ROLES

MEMORY = "memory"
SELFTEST = "selftest"
_FD_CONTROLLER = "mcp2518fd"

# The success and failure jumpers of sketches/common/bench_wiring.h, between nodes 0 and 1.
JUMPERS = (Wire(0, 4, 1, 4), Wire(0, 5, 1, 5))


def sketch_project(
    board: Board,
    sketch: str,
    cipher: Cipher,
    stack: Stack = OUR_STACK,
    layout: BenchLayout = STUDY_LAYOUT,
) -> Project:
    return Project(
        board,
        project_root() / "sketches" / sketch,
        libraries=stack.folders,
        sketch_flags=(*stack.flags(cipher), *layout.flags()),
        packages=stack.packages(),
    )


def build_sketches(board: Board, cipher: Cipher, stack: Stack = OUR_STACK) -> list[Path]:
    """The sender's firmware, then the receiver's."""
    return Rig(board, None, stack=stack).build(cipher, *ROLES)


@dataclass(frozen=True)
class Rig:
    """The boards on `ports`, the sender's first, or simulated ones if there are none."""

    board: Board
    ports: tuple[str, ...] | None
    crystal_hz: int = 16_000_000
    stack: Stack = OUR_STACK
    layout: BenchLayout = STUDY_LAYOUT

    def project(self, cipher: Cipher, sketch: str) -> Project:
        if sketch in ROLES:
            return sketch_project(self.board, sketch, cipher, self.stack, self.layout)
        return sketch_project(self.board, sketch, cipher)

    def build(self, cipher: Cipher, *sketches: str) -> list[Path]:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(Project.build, (self.project(cipher, each) for each in sketches)))

    def pair(self, cipher: Cipher) -> AbstractContextManager[Sequence[str]]:
        return self.running(cipher, *ROLES)

    @contextmanager
    def running(self, cipher: Cipher, *sketches: str) -> Iterator[Sequence[str]]:
        """The port of a board for each sketch."""
        # All are built first, so that a build error leaves every board as it was.
        images = self.build(cipher, *sketches)
        if self.ports is not None:
            for sketch, port in zip(sketches, self.ports, strict=False):
                self.project(cipher, sketch).upload(port)
            yield self.ports[: len(sketches)]
            return
        on_bus = sketches == ROLES
        module = Node(self.board, None, crystal_hz=self.crystal_hz, module=on_bus)
        if self.layout.framing.fd:
            module = replace(module, controller=_FD_CONTROLLER, crystal_hz=None)
        nodes = [replace(module, firmware=each) for each in images]
        with LiveSimulation(nodes, wires=JUMPERS if on_bus else ()) as simulation:
            try:
                yield simulation.ports
            except Exception:
                simulation.check()  # a simulator that died explains a lost port better
                raise
