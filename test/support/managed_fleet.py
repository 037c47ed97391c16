"""The library's own nodes on a bus whose clock and faults a test decides, as the manager's link."""

import heapq
import itertools
import json
from collections import deque
from contextlib import nullcontext
from functools import partial
from random import Random
from types import SimpleNamespace

from click.testing import CliRunner

from canseal import network
from canseal.cli import keys, managed_bus, rotate
from canseal.engine import stores
from canseal.engine.fleet import FleetNode
from canseal.engine.library import Frame
from canseal.engine.node import Streams
from canseal.engine.orders import Step
from canseal.errors import CanSealError
from canseal.model import epochs, key_file, node_keys
from canseal.model.groups import order_cipher
from canseal.model.identifiers import ControlId
from canseal.model.key_file import GenerationKey
from canseal.rotation.pace import Pace
from canseal.rotation.replies import Progress

COMMANDS, TELEMETRY = "commands.key", "telemetry.key"
CART = (
    (COMMANDS, "pedal", "brakes", "remote"),
    (TELEMETRY, "brakes", "display", "remote"),
)
ONE_GROUP = CART[:1]
FRAME_SECONDS = 0.0003
LAST_PIECE = 0x80
MOST_POLLS_FOR_A_REPLY = 100_000


class KilledError(BaseException):
    """The manager's process ends here."""


def network_text(streams, ciphers):
    """Each stream is its key file, its sender and its receivers."""
    names = dict.fromkeys(name for _, *ends in streams for name in ends)
    text = "format = 1\nbitrate = 500000\n"
    for number, name in enumerate(names, 1):
        text += f'[[node]]\nname = "{name}"\nnumber = {number}\n'
    for at, (key, sender, *receivers) in enumerate(streams):
        text += (
            f'[[stream]]\nname = "s{at}"\nid = {0x100 + at}\nlength = 4\nkey_file = "{key}"\n'
            f'cipher = "{ciphers.get(key, "ascon-aead128")}"\nmode = "auth"\n'
            f'sender = "{sender}"\nreceivers = {json.dumps(receivers)}\n'
        )
    return text


def is_order_or_reply(frame):
    return frame.extended and frame.can_id & 0x300 == 0x300 and len(frame.data) == 8


class Board:
    """With a `loop` it looks at its two buffers that often, and other frames fill them at the
    `crowd` rate. In `filled_passes` pieces took both, so a message would have been lost. With
    `work` it takes that long over each order that changes its store.
    """

    def __init__(self, fleet, name):
        self.fleet, self.name, self.number = fleet, name, fleet.network.node(name).number
        self.groups = fleet.network.groups_of(name)
        self.channels = {each.channel for each in fleet.network.streams_of(name)}
        self.filled_passes = 0
        self.on, self.loop, self.crowd, self.work = True, 0, 0, 0
        self.buffers, self.busy_until, self.lingers_until = [], 0, 0

    def provision(self):
        paths = [each.key_file for each in self.groups]
        key = node_keys.new_key(order_cipher(self.groups[0].cipher))
        records = node_keys.read(self.fleet.node_keys_path)
        records = records.having(
            node_keys.NodeRecord(self.number, self.name, key, groups=tuple(paths))
        )
        node_keys.save(records)
        first, held = epochs.first_epoch_of(self.number), {}
        for name, path in zip(self.names, paths, strict=True):
            with key_file.giving(file := key_file.read(path), self.number, first, b"tick"):
                held[name] = GenerationKey(file.generation, file.key)
        self.boot(stores.make(self.number, key.key, held, first))

    @property
    def names(self):
        return [stores.GroupName(each.key_file.name, each.cipher) for each in self.groups]

    def boot(self, store=None):
        streams = {
            group.key_file.name: Streams(
                group.cipher,
                [each.spec for each in group.streams if each.sender == self.name],
                [each.spec for each in group.streams if self.name in each.receivers],
            )
            for group in self.groups
        }
        prefix = self.fleet.network.control_prefix
        self.node = FleetNode(streams, store or self.node.store, prefix, listen_only=False)

    def holds(self, key=COMMANDS):
        """The generations and their keys, the older first."""
        [name] = (each for each in self.names if each.key_file == key)
        return list(stores.read(self.node.store, self.names).groups[name].keys)

    def arrive(self, frame):
        now, is_piece = self.fleet.time, is_order_or_reply(frame)
        if not self.on or (is_piece and ControlId.of(frame.can_id).channel not in self.channels):
            return
        if not self.loop or now < self.lingers_until:
            self.take(frame)
        elif is_piece and len(self.buffers) + now % self.loop * self.crowd < 2:
            self.buffers.append(frame)
            self.filled_passes += len(self.buffers) == 2
            self.fleet.later(self.loop - now % self.loop, lambda: self.take(self.buffers.pop(0)))

    def take(self, frame):
        fleet, before = self.fleet, self.node.store
        is_piece = is_order_or_reply(frame)
        if is_piece and frame.can_id & 0xFF != self.number:
            return
        if is_piece:
            self.lingers_until = fleet.time + 0.008
            if fleet.time < self.busy_until:
                working = bytes([Progress.WORKING]).ljust(8, b"\0")
                fleet.put(Frame(frame.can_id ^ 0x7FF << 10, True, working), self)
                return
        self.node.take_in(frame, len(frame.data))
        frames = self.node.take_frames()
        for _ in range(MOST_POLLS_FOR_A_REPLY):  # the node spaces its control frames in real time
            if not is_piece or any(map(is_order_or_reply, frames)):
                break
            self.node.poll()
            frames += self.node.take_frames()
        delay = self.work if self.node.store != before else 0
        self.busy_until = max(self.busy_until, fleet.time + delay)
        for each in frames:
            fleet.later(delay, partial(fleet.put, each, self))


class Fleet:
    """`meddle` gets each frame and its sender (None for the manager), and returns what arrives.

    `before` gets each piece that the manager is about to send, and `pieces` has those that it sent.
    """

    def __init__(self, folder, monkeypatch, streams=CART, ciphers=None, generation=0):
        self.folder, self.path = folder, folder / "cart.toml"
        self.path.write_text(network_text(streams, ciphers or {}))
        self.network = network.load(self.path)
        self.node_keys_path = node_keys.path_for(self.path)
        for group in self.network.groups:
            key_file.generate(group.key_file, group.cipher)
            if generation:
                rotated = f"format = 2\ngeneration = {generation}"
                group.key_file.write_text(group.key_file.read_text().replace("format = 1", rotated))
        self.boards = {node.name: Board(self, node.name) for node in self.network.nodes}
        for board in self.boards.values():
            board.provision()
        self.time, self.pieces, self.frames, self._steps = 0.0, [], [], {}
        self._events, self._order, self._received = [], itertools.count(), deque()
        self.calm()
        monkeypatch.setattr(managed_bus, "opened", lambda *_: nullcontext(self))
        for module in (rotate, keys):
            monkeypatch.setattr(module, "Pace", partial(Pace, random=Random(1)))

    def calm(self):
        self.meddle, self.before = lambda frame, _: [frame], lambda _: None

    def __getitem__(self, name):
        return self.boards[name]

    def now(self):
        return self.time

    def send(self, frame):
        fields = ControlId.of(frame.can_id)
        if frame.data[0] == 0:
            self._steps[fields.node] = Step(frame.data[1])
        [board] = (each for each in self.boards.values() if each.number == fields.node)
        piece = SimpleNamespace(
            to=board.name,
            step=self._steps[fields.node],
            is_last=frame.data[0] >= LAST_PIECE,
            channel=fields.channel,
            time=self.time,
        )
        self.before(piece)
        self.pieces.append(piece)
        self.put(frame, None)

    def receive(self, seconds):
        end = self.time + seconds
        while not self._received and self._events and self._events[0][0] <= end:
            self.time, _, action = heapq.heappop(self._events)
            action()
        if self._received:
            return self._received.popleft()
        self.time = end
        return None

    def later(self, seconds, action):
        heapq.heappush(self._events, (self.time + seconds, next(self._order), action))

    def put(self, frame, sender):
        self.frames.append(frame)
        for each in self.meddle(frame, sender):
            self.later(FRAME_SECONDS, partial(self._arrive, each, sender))

    def _arrive(self, frame, sender):
        self._received.append(frame)  # the manager hears its own too, as on some adapters
        for board in self.boards.values():
            if board is not sender:
                board.arrive(frame)

    def run(self, command, *arguments):
        """`output` ends with the `error`, which is None if it succeeded."""
        words = ["--network", str(self.path), *map(str, arguments)]
        result = CliRunner().invoke(command, words)
        if not isinstance(result.exception, CanSealError | None):
            raise result.exception
        error = result.exception and str(result.exception)
        output = " ".join(f"{result.output} {error or ''}".split())
        self._check_secrecy(output)
        return SimpleNamespace(output=output, error=error)

    def rotate(self, *arguments):
        return self.run(rotate.command, "--interface", "virtual", "--channel", "test", *arguments)

    def finish(self, *arguments):
        result = self.rotate(*arguments)
        assert result.error is None, result.output
        return result.output

    def rotate_until(self, step, *arguments, to=None):
        """Kills the manager just before the first piece of such an order."""

        def kill(piece):
            if piece.step is step and to in (None, piece.to):
                raise KilledError

        self.before = kill
        assert self.was_killed(*arguments)

    def was_killed(self, *arguments):
        try:
            self.finish(*arguments)
        except KilledError:
            return True
        finally:
            self.calm()
            while self.receive(1):
                pass
        return False

    def file(self, key=COMMANDS):
        return key_file.read(self.folder / key)

    def files(self):
        return {path: path.read_bytes() for path in self.folder.glob("*.key")}

    def assert_settled(self, generation, key=COMMANDS, without=()):
        """Every member's store has the file's key and no other, and those left out lack it."""
        file = self.file(key)
        assert (file.generation, file.next) == (generation, None)
        for node in self.network.members_of(self.folder / key):
            held = self[node.name].holds(key)
            if node.name in without:
                assert file.key not in [each.key for each in held]
            else:
                assert held == [GenerationKey(generation, file.key)], node.name

    def _check_secrecy(self, output):
        secrets = [
            each.key
            for group in self.network.groups
            for each in self.file(group.key_file).keys()  # noqa: SIM118
        ]
        records = node_keys.read(self.node_keys_path).nodes.values()
        secrets += [key.key for record in records for key in record.candidates]
        carried = b"".join(frame.data[1:] for frame in self.frames)
        for secret in secrets:
            assert secret.hex()[:12] not in output
            assert secret[:6] not in carried
