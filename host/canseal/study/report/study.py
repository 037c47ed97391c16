"""Sorts the runs' figures by the boards that they came from."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from canseal.common.text import counted
from canseal.model.ciphers import catalogue
from canseal.model.protocol import MODES
from canseal.page.blocks import CIPHER, Caption, Column, Value
from canseal.page.wording import board_title, kilobits, megahertz, work_title
from canseal.study.logs.events import OURS, MacTiming, MemoryTiming, Size
from canseal.study.logs.framing import STUDY_FRAMING, Framing
from canseal.study.results.model import Results
from canseal.study.results.statistics import Summary, summarise

NO_CIPHER = "none"
MAC = Column("cipher", "MAC")
STUDY_BITRATE = 500_000
STUDY_PAYLOAD_BYTES = 4


@cache
def is_mac(name: str) -> bool:
    known = catalogue().get(name)
    return known is not None and known.is_mac


@dataclass(frozen=True)
class Conditions:
    """Those under which ciphers may be compared."""

    mode: str
    id_type: str
    bitrate: int
    payload_bytes: int | None
    precompute: str

    @classmethod
    def of(cls, summary: Summary) -> "Conditions":
        each = summary.combination
        return cls(each.mode, each.id_type, each.bitrate, each.payload_bytes, each.precompute)

    @property
    def prepared(self) -> bool:
        return self.precompute == "on"

    @property
    def work(self) -> str:
        return work_title(prepared=self.prepared)

    @property
    def distance(self) -> tuple[float, ...]:
        """From the paper's main table: aead, extended, 4 bytes, 500 kbit/s."""
        return (
            MODES.index(self.mode),
            self.id_type != "extended",
            abs((self.payload_bytes or 0) - STUDY_PAYLOAD_BYTES),
            self.payload_bytes or 0,
            abs(math.log(self.bitrate / STUDY_BITRATE)),
            self.bitrate,
        )

    @property
    def words(self) -> dict[str, str]:
        size = self.payload_bytes
        return {
            "mode": self.mode,
            "id_type": f"{self.id_type} ID",
            "bitrate": kilobits(self.bitrate),
            "payload_bytes": "" if size is None else counted(size, "byte"),
        }


def nearest(conditions: Iterable[Conditions]) -> Conditions | None:
    return min(conditions, key=lambda each: each.distance, default=None)


@dataclass
class Setup:
    """One run on one pair of boards, in one layout. Setups are never pooled: firmware may differ.

    `run` is empty in a report of one run, and `receiver_board` if it is like the sender.
    """

    run: str
    source: str
    board: str
    f_cpu: int | None
    receiver_board: str
    driver: str = OURS
    implementation: str = OURS
    framing: Framing = STUDY_FRAMING
    slug: str = ""
    leads: bool = False
    of_macs: bool = False
    summaries: list[Summary] = field(default_factory=list)
    memory: list[MemoryTiming] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    macs: list[MacTiming] = field(default_factory=list)
    skipped_ciphers: set[str] = field(default_factory=set)

    def only(self, *, macs: bool) -> "Setup":
        """The figures of the plain MACs, or of all else. The two are never compared."""
        return replace(
            self,
            of_macs=macs,
            summaries=[each for each in self.summaries if is_mac(each.combination.cipher) == macs],
            memory=[each for each in self.memory if is_mac(each.cipher) == macs],
            sizes=[each for each in self.sizes if is_mac(each.cipher) == macs],
            macs=self.macs if macs else [],
            skipped_ciphers={each for each in self.skipped_ciphers if is_mac(each) == macs},
        )

    @property
    def is_comparable(self) -> bool:
        """With the paper and the peers, which takes CanSeal's own ciphers in the study's frame."""
        return self.implementation == OURS and self.framing == STUDY_FRAMING

    @property
    def name_column(self) -> Column:
        return MAC if self.of_macs else CIPHER

    @property
    def others(self) -> dict[str, str]:
        """The driver and the implementation, where they are not CanSeal's."""
        stack = {"driver": self.driver, "implementation": self.implementation}
        return {part: name for part, name in stack.items() if name != OURS}

    @property
    def framing_words(self) -> list[str]:
        """None for the study's frame."""
        return [] if self.framing == STUDY_FRAMING else self.framing.words

    @property
    def boards_title(self) -> str:
        clock = f" at {megahertz(self.f_cpu)}" if self.f_cpu else ""
        receiver = f", sending to {board_title(self.receiver_board)}" if self.receiver_board else ""
        others = "".join(f", {part} {name}" for part, name in self.others.items())
        return ", ".join(
            (f"{board_title(self.board)}{clock}{receiver}{others}", *self.framing_words)
        )

    @property
    def title(self) -> str:
        return f"{self.boards_title}, run {self.run}" if self.run else self.boards_title

    @property
    def ciphers(self) -> set[str]:
        """All that were tried on the bus, even if they were skipped or failed."""
        tried = {each.combination.cipher for each in self.summaries} | self.skipped_ciphers
        return tried - {NO_CIPHER}

    @cached_property
    def means(self) -> dict[Conditions, dict[str, dict[str, float]]]:
        """By conditions, cipher and timing, where any frame verified."""
        means: dict[Conditions, dict[str, dict[str, float]]] = {}
        for summary in sorted(self.summaries, key=lambda each: each.verified):
            if summary.verified:
                ciphers = means.setdefault(Conditions.of(summary), {})
                ciphers[summary.combination.cipher] = summary.means
        return means

    def times(self, conditions: Conditions, timing: str) -> dict[str, float]:
        """The means by cipher."""
        return {cipher: each[timing] for cipher, each in self.means.get(conditions, {}).items()}

    def main_conditions(self, **fixed: object) -> Conditions | None:
        """Of those with the `fixed` values that timed a cipher, the nearest to the paper's."""
        return nearest(
            conditions
            for conditions, ciphers in self.means.items()
            if fixed.items() <= vars(conditions).items() and set(ciphers) - {NO_CIPHER}
        )

    def caption(
        self,
        name: str,
        subject: str,
        conditions: Conditions | None = None,
        *,
        varying: str = "",
        note: str = "",
        secondary: bool = False,
        **more_context: Value,
    ) -> Caption:
        """`varying` is the one of the conditions that the block does not hold fixed."""
        words = conditions.words if conditions else {}
        context: dict[str, Value] = {"run": self.run} if self.run else {}
        context |= {"source": self.source, "board": self.board, **self.others}
        context |= vars(self.framing) if self.framing_words else {}
        context |= vars(conditions) if conditions else {}
        context.pop(varying, None)
        prepared = "-prepared" if conditions and conditions.prepared else ""
        return Caption(
            name=f"{name}{prepared}-{self.slug}",
            title=f"{self.title}: {subject}",
            sources=[self.source],
            conditions=", ".join(text for key, text in words.items() if text and key != varying),
            context=context | more_context,
            note=note,
            secondary=secondary or not self.leads,
        )


def setups_of(runs: Mapping[str, Results]) -> list[Setup]:
    """The first one leads: the others' long tables and charts start folded."""
    setups = [
        setup
        for name, results in runs.items()
        for setup in _setups(name if len(runs) > 1 else "", results)
    ]
    names = [
        "-".join((s.board, s.source, *s.others.values(), *s.framing_words, s.run)) for s in setups
    ]
    for setup, slug in zip(setups, slugs(names), strict=True):
        setup.slug = slug
        setup.leads = setup is setups[0]
    return setups


def slugs(names: Sequence[str]) -> list[str]:
    """A distinct part of a file name for each, whatever a log has called its board."""
    uses: Counter[str] = Counter()
    distinct = []
    for name in names:
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-")
        uses[slug] += 1
        distinct.append(slug if uses[slug] == 1 else f"{slug}_{uses[slug]}")
    return distinct


def _setups(run: str, results: Results) -> list[Setup]:
    found: dict[tuple[str, str, int | None, str, str, str, Framing], Setup] = {}

    def setup(
        source: str,
        board: str,
        f_cpu: int | None,
        receiver: str = "",
        stack: tuple[str, str] = (OURS, OURS),
        framing: Framing = STUDY_FRAMING,
    ) -> Setup:
        key = (source, board, f_cpu, "" if receiver == board else receiver, *stack, framing)
        return found.setdefault(key, Setup(run, *key))

    def on_board(source: str, board: str) -> list[Setup]:
        return [each for key, each in found.items() if key[:2] == (source, board)]

    for summary in summarise(results.frames):
        each = summary.combination
        stack = (each.driver, each.implementation)
        home = setup(
            each.source, each.board, each.f_cpu, each.receiver_board, stack, Framing.of(each)
        )
        home.summaries.append(summary)
    for timing in results.memory:
        setup(timing.source, timing.board, timing.f_cpu).memory.append(timing)
    for mac in results.macs:
        setup(mac.source, mac.board, mac.f_cpu).macs.append(mac)
    for size in results.sizes:
        homes = [each for each in on_board(size.source, size.board) if each.is_comparable]
        (homes[0] if homes else setup(size.source, size.board, None)).sizes.append(size)
    for skipped in results.skipped:
        for home in on_board(skipped.source, skipped.board):
            same_stack = (home.driver, home.implementation) == (
                skipped.driver,
                skipped.implementation,
            )
            if same_stack and home.framing == Framing.of(skipped):
                home.skipped_ciphers.add(skipped.cipher)
    return list(found.values())
