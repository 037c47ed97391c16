"""Writes whole_costs.toml: `python tools/make_whole_costs.py`, from one sketch an algorithm."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from canseal import simulator
from canseal.boards import BOARDS
from canseal.common.paths import cache_dir
from canseal.errors import CanSealError
from canseal.firmware.project import Project
from canseal.model.ciphers import Cipher, catalogue
from canseal.model.spec import Spec
from canseal.network.headers import cipher_type
from canseal.plan import whole_costs
from canseal.plan.layouts import can_run
from canseal.plan.whole_costs import Curve, Point

TOLERANCE = 0.02

_SIMULATED_SECONDS = 300
_HEADING = f"""\
# Written by `python tools/make_whole_costs.py`, from a simulated Uno. Do not edit.
#
# Each list holds points, between which the figures lie on a straight line.
# cycles: [length, seal, open] of a whole message through the public calls, with nothing prepared.
#   Every length was measured, and none is more than {TOLERANCE:.0%} off its line.
# longest_tag: the most cycles that an inline tag of 16 bytes takes beyond one of 8, in either call.
# ram: [length, Outbox, Inbox, watched Inbox], as sizeof gives them.
# fd_node: [frames in the queue, what a Node and its driver take beyond the default classic ones].
# stack: the peak of those calls, in bytes.
format = {whole_costs.FORMAT}
"""
_SKETCH = """\
using namespace canseal;
using Cipher = %(cipher)s;

extern uint8_t __heap_start;
constexpr uint8_t kPaint = 0xC5;
volatile uint16_t overflows;
ISR(TIMER1_OVF_vect) { ++overflows; }

Key<Cipher> key;
uint8_t sent[64], received[64];
uint16_t stack;
bool failed;

template <class Call>
__attribute__((noinline)) void invoke(const Call& call) { call(); }

template <class Call>
uint32_t cyclesOf(const Call& call) {
  uint8_t* const top = reinterpret_cast<uint8_t*>(SP);
  for (volatile uint8_t* at = &__heap_start; at < top; ++at) *at = kPaint;
  overflows = TCNT1 = 0;
  invoke(call);
  noInterrupts();
  const uint16_t low = TCNT1;
  const uint32_t high = overflows + ((TIFR1 & _BV(TOV1)) && low < 0x8000);
  interrupts();
  const volatile uint8_t* at = &__heap_start;
  failed |= *at != kPaint;
  while (*at == kPaint) ++at;
  stack = max(stack, uint16_t(top - at));
  return high << 16 | low;
}

void show(const char* what, uint32_t a, uint32_t b, uint32_t c, uint32_t d = 0) {
  Serial.print(what);
  const uint32_t numbers[] = {a, b, c, d};
  for (uint32_t number : numbers) { Serial.print(' '); Serial.print(number); }
  Serial.println();
  Serial.flush();
}

// The two ends take turns on the stack, or the largest would not fit in an Uno.
template <class Layout, class FrameType, class Spec>
__attribute__((noinline)) uint32_t seal(const Spec& spec, FrameType* frames, uint8_t& count) {
  Sealer<Layout> sealer(key, spec);
  failed |= sealer.begin(2) != Status::Ok;
  return cyclesOf([&] {
    failed |= sealer.seal(sent, spec.length) != Status::Ok;
    while (sealer.nextFrame(frames[count])) ++count;
  });
}

template <class Layout, class FrameType, class Spec>
__attribute__((noinline)) uint32_t open(const Spec& spec, const FrameType* frames, uint8_t count) {
  Opener<Layout> opener(key, spec);
  Status status = opener.begin(2);
  const uint32_t cycles = cyclesOf([&] {
    for (uint8_t n = 0; n != count; ++n) status = opener.open(frames[n], received, 64);
  });
  failed |= status != Status::Ok || memcmp(sent, received, spec.length) != 0;
  return cycles;
}

template <class Layout, class FrameType, class Spec>
__attribute__((noinline)) void measure(const char* what, const Spec& spec) {
  FrameType frames[sizeof(FrameType::data) == 8 ? 10 : 3];
  uint8_t count = 0;
  const uint32_t sealing = seal<Layout>(spec, frames, count);
  show(what, spec.length, sealing, open<Layout>(spec, frames, count));
}

void measureMode(Mode mode) {
  const CanId id = extendedId(0x1234567), sealId = extendedId(0x1234568);
  const bool aead = mode == Mode::Aead;
  for (uint8_t length = 1; length <= 64; ++length) {
    ++sent[0];
    const DetachedSpec spec(id, sealId, length, mode);
    const char* const name = aead ? "cycles.detached.aead" : "cycles.detached.auth";
    length <= 8 ? measure<Detached<Cipher, 8>, Frame>(name, spec)
                : measure<Detached<Cipher, 64>, Frame>(name, spec);
    measure<FdDetached<Cipher>, FdFrame>(
        aead ? "cycles.fd_detached.aead" : "cycles.fd_detached.auth", spec);
    if (length <= 55) {
      measure<FdInline<Cipher>, FdFrame>(aead ? "cycles.inline.aead" : "cycles.inline.auth",
                                         InlineSpec(id, length, mode));
    }
  }
  measure<FdInline<Cipher>, FdFrame>("tag", InlineSpec(id, 8, mode));
  measure<FdInline<Cipher>, FdFrame>("tag", InlineSpec(id, 8, mode, %(longest_tag)d));
}

template <template <class, uint8_t> class Layout, uint8_t kBytes,
          class Watching = Layout<Cipher, kBytes>>
void showSizes(const char* what) {
  using Named = Layout<Cipher, kBytes>;
  show(what, kBytes, sizeof(Outbox<Named>), sizeof(Inbox<Named>), sizeof(Inbox<Watching>));
}

template <uint8_t kFrames>
void showFdNode() {
  const size_t classic = sizeof(Node<Cipher>) + sizeof(Mcp2515);
  const size_t fd = sizeof(Node<Cipher, Mcp2518fd, kFrames>) + sizeof(Mcp2518fd);
  show("fd_node", kFrames, fd - classic, 0);
}

void setup() {
  Serial.begin(1000000);
  TIMSK0 = TCCR1A = 0;
  TCCR1B = _BV(CS10);
  TIMSK1 = _BV(TOIE1);
  const uint8_t secret[Cipher::kKeyBytes] = {1};
  key.set(secret);
  %(modes)s
  showSizes<Detached, 1, Watched<Detached<Cipher, 1>>>("ram.detached");
  showSizes<Detached, 8, Watched<Detached<Cipher, 8>>>("ram.detached");
  showSizes<Detached, 9>("ram.detached");
  showSizes<Detached, 64>("ram.detached");
  showSizes<FdDetached, 1, Watched<FdDetached<Cipher, 1>>>("ram.fd_detached");
  showSizes<FdDetached, 8, Watched<FdDetached<Cipher, 8>>>("ram.fd_detached");
  showSizes<FdDetached, 9, Watched<FdDetached<Cipher, 9>>>("ram.fd_detached");
  showSizes<FdDetached, 64, Watched<FdDetached<Cipher, 64>>>("ram.fd_detached");
  showSizes<FdInline, 1>("ram.inline");
  showSizes<FdInline, 8>("ram.inline");
  showSizes<FdInline, 9>("ram.inline");
  showSizes<FdInline, 59>("ram.inline");
  showFdNode<2>();
  showFdNode<240>();
  show("end", stack, failed, 0);
}

void loop() {}
"""


def measure(cipher: Cipher) -> dict[str, list[Point]]:
    """Every point that the sketch prints, by its name."""
    board = BOARDS[whole_costs.BOARD]
    modes = (mode for mode in ("Aead", "Auth") if mode.lower() in cipher.modes)
    has_long_tags = can_run(cipher, Spec(0, fd=True, tag_bytes=16))
    sketch = cache_dir() / "whole-costs" / cipher.name / "WholeCosts" / "WholeCosts.ino"
    sketch.parent.mkdir(parents=True, exist_ok=True)
    fields = {
        "cipher": cipher_type(cipher),
        "modes": " ".join(f"measureMode(Mode::{mode});" for mode in modes),
        "longest_tag": 16 if has_long_tags else 8,
    }
    # In an .ino file, the prototypes that the build adds would break the templates.
    sketch.with_name("measuring.h").write_text(_SKETCH % fields, encoding="utf-8")
    sketch.write_text('#include <CanSeal.h>\n#include "measuring.h"\n', encoding="utf-8")
    node = simulator.Node(board, Project(board, sketch).build())
    points: dict[str, list[Point]] = defaultdict(list)
    for line in simulator.run([node], _SIMULATED_SECONDS, until="end"):
        if isinstance(line, simulator.SerialLine):
            name, *numbers = line.text.split()
            points[name].append(tuple(map(int, numbers)))
    if not points["end"] or points["end"][0][1]:
        raise CanSealError(f"{cipher.name} ran out of RAM, or did not open what it sealed")
    return points


def thinned(points: Sequence[Point], tolerance: float) -> list[Point]:
    """Leaves out the points that a line between their neighbours comes close to."""
    kept, start = [points[0]], 0
    while start < len(points) - 1:
        ends = range(len(points) - 1, start, -1)
        start = next(end for end in ends if _is_straight(points[start : end + 1], tolerance))
        kept.append(points[start])
    return kept


def _is_straight(points: Sequence[Point], tolerance: float) -> bool:
    line = Curve([points[0], points[-1]])
    return all(
        abs(estimate - value) <= tolerance * value
        for length, *values in points
        for estimate, value in zip(line.at(length), values, strict=True)
    )


def _lines(ciphers: Sequence[Cipher]) -> Iterator[str]:
    for cipher in ciphers:
        print(cipher.name, file=sys.stderr)
        points = measure(cipher)
        fd_node = [list(each[:2]) for each in points.pop("fd_node")]
        if cipher is ciphers[0]:  # it is the same for all
            yield f"fd_node = {fd_node}"
        yield from _lines_of(cipher, points)


def _lines_of(cipher: Cipher, points: dict[str, list[Point]]) -> Iterator[str]:
    (stack, *_), tags = points.pop("end")[0], points.pop("tag")
    pairs = zip(tags[::2], tags[1::2], strict=True)
    yield f"\n[cipher.{cipher.name}]\nstack = {stack}"
    yield f"longest_tag = {max(long[n] - usual[n] for usual, long in pairs for n in (1, 2))}"
    for name, found in sorted(points.items()):
        columns, tolerance = (4, 0) if name.startswith("ram") else (3, TOLERANCE)
        kept = thinned([each[:columns] for each in found], tolerance)
        yield f"{name} = {[list(each) for each in kept]}"


if __name__ == "__main__":
    ciphers = [each for each in catalogue().values() if can_run(each, Spec(0, seal_id=1))]
    try:
        text = _HEADING + "".join(f"{line}\n" for line in _lines(ciphers))
    except CanSealError as error:
        sys.exit(str(error))
    Path(whole_costs.__file__).with_name(whole_costs.FILE_NAME).write_text(text, encoding="utf-8")
