"""A bus gains detached seals one board at a time, and its old receiver and tools read on."""

import re
import subprocess
import sys

from canseal.boards import BOARDS
from canseal.firmware.project import Project
from canseal.simulator import Inject, Node, Type, run
from support import layouts
from support.layouts import Board, Outcome, Stream

STREAM = Stream(mode="auth")
FORGED = 5000  # a number that the sender does not reach
SENDER = Board(sends=(STREAM,))
DBC = """VERSION ""
BS_:
BU_: Motor
BO_ 288 Drive: 8 Motor
 SG_ Count : 0|16@1+ (1,0) [0|65535] "" Vector__XXX
 SG_ Torque : 56|8@1+ (0.5,0) [0|127.5] "Nm" Vector__XXX
"""


def unsecured():
    return Node(BOARDS["uno"], Project(BOARDS["uno"], layouts.SKETCHES / "Unsecured").build())


def decoded_by_cantools(frames, folder):
    (folder / "bus.dbc").write_text(DBC)
    command = [sys.executable, "-m", "cantools", "decode", "--single-line", folder / "bus.dbc"]
    log = "".join(frame.candump() + "\n" for frame in frames)
    text = subprocess.run(command, input=log, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"Drive\(Count: (\d+), Torque: ([\d.]+) Nm\)", text)
    return [(int(count), float(torque)) for count, torque in found]


def without_forgery(numbers):
    return [number for number in numbers if number != FORGED]


def test_old_receivers_and_tools_read_every_value_throughout(tmp_path):
    old = unsecured()
    forgeries = [Inject(at, STREAM.id, STREAM.payload(FORGED)) for at in (0.26, 0.46)]
    watcher = Board(receives=(STREAM,), watches=True, prints=True)
    upgraded = Board(receives=(STREAM,), prints=True)

    plain = Outcome(list(run([old, old], 0.2, events=[Type(0.01, 0, "s")])))
    sealed = layouts.run([SENDER], 0.2, tmp_path, others=[old])
    watched = layouts.run([SENDER, watcher], 0.6, tmp_path, [*forgeries, Type(0.35, 1, "e")], [old])
    enforced = layouts.run([SENDER, upgraded], 0.35, tmp_path, forgeries[:1], [old])

    frames, values = [], []
    for stage, old_place in ((plain, 1), (sealed, 1), (watched, 2), (enforced, 2)):
        read = stage.numbers(old_place, "got", STREAM)
        sent = sum(frame.can_id == STREAM.id and frame.node == 0 for frame in stage.frames)
        assert without_forgery(read) == list(range(sent))
        assert sent >= 7
        frames += stage.frames
        values += [(number, STREAM.payload(number)[7] / 2) for number in read]
    assert decoded_by_cantools(frames, tmp_path) == values

    # The watcher uses the first forgery as it always would have, and refuses the second.
    seen = watched.numbers(1, "got", STREAM)
    assert [at < 0.35 for at, _, number in watched.said(1, "got") if number == FORGED] == [True]
    assert without_forgery(seen) == list(range(watched.messages(0, STREAM)))
    unverifiable = watched.drops(1).get("NotSynced", 0)
    assert watched.figure(1, "failed") == len(forgeries) + unverifiable
    assert watched.figure(1, "passed") == watched.messages(0, STREAM) - unverifiable

    assert FORGED in enforced.numbers(2, "got", STREAM)
    assert FORGED not in enforced.numbers(1, "got", STREAM)
    assert enforced.share(STREAM) == 1


def test_a_receiver_that_is_upgraded_before_its_sender_says_so(tmp_path):
    boards = [Board(receives=(STREAM,), watches=True), Board(receives=(STREAM,))]
    outcome = layouts.run(boards, 0.2, tmp_path, [Type(0.08, 2, "s")], [unsecured()])
    assert (outcome.figure(0, "passed"), outcome.messages(1, STREAM)) == (0, 0)
    assert outcome.figure(0, "failed") >= outcome.messages(0, STREAM) - 1 >= 5
    assert [outcome.diagnosis(place, STREAM) for place in (0, 1)] == ["Unsealed"] * 2
