"""What the streams of nodes that share one key, and those of one node, must agree on."""

from collections.abc import Iterable

from canseal.errors import SettingError
from canseal.model.ciphers import Cipher
from canseal.model.protocol import COUNTER_BITS
from canseal.model.secoc import FEWEST_NODE_SENT_BITS
from canseal.model.spec import Spec

_CONTROL_INPUT_BYTES = 16


class KeyUse:
    """Checks each stream against those that were added before it."""

    def __init__(self) -> None:
        self._first_of_kind: dict[bool, str] = {}
        self._of_data_id: dict[int, tuple[Spec, str]] = {}
        self._mimicry = ControlMimicry()

    @property
    def is_secoc(self) -> bool:
        return True in self._first_of_kind

    def add(self, spec: Spec, name: str) -> None:
        """Messages call the stream by `name`."""
        kinds = self._first_of_kind
        kinds.setdefault(spec.secoc is not None, name)
        if len(kinds) > 1:
            cause = f"SecOC or none: {kinds[True]} is, and {kinds[False]} is not"
            raise SettingError("profile", f"all streams of a key are {cause}")
        if spec.secoc is None:
            return
        if 0 < spec.counter_bits < COUNTER_BITS:
            cause = f"at least {COUNTER_BITS} bits of freshness, and {name} has {spec.counter_bits}"
            raise SettingError("freshness_bits", f"a node's counter needs {cause}")
        if spec.secoc.has_freshness and not spec.suits_node:
            cause = f"a node needs at least {FEWEST_NODE_SENT_BITS} bits of freshness in each frame"
            raise SettingError("sent_freshness_bits", f"{cause}, and {name} has fewer")
        self._mimicry.add(spec, name)
        first, other = self._of_data_id.setdefault(spec.secoc.data_id, (spec, name))
        if str(first) != str(spec):
            cause = f"{other} and {name} share the data identifier {spec.secoc.data_id:#x}"
            raise SettingError("data_id", f"{cause}, so each would accept the other's frames")


class ControlMimicry:
    """Refuses a SecOC stream whose frames could pass for the control frames of any stream added.

    Their tag covers one block that begins with a stream's identifier, low byte first.
    """

    def __init__(self) -> None:
        self._of_control_start: dict[int, str] = {}
        self._of_block_start: dict[int, str] = {}

    def add(self, spec: Spec, name: str) -> None:
        starts = [int.from_bytes(spec.can_id.to_bytes(4, "little")[:2], "big")]
        self._of_control_start[starts[0]] = name
        if (secoc := spec.secoc) and secoc.input_bytes(spec.length) == _CONTROL_INPUT_BYTES:
            self._of_block_start[secoc.data_id] = name
            starts.append(secoc.data_id)
        for start in starts:
            if start in self._of_block_start and start in self._of_control_start:
                data, synced = self._of_block_start[start], self._of_control_start[start]
                cause = f"a frame of {data} could pass for a sync of {synced}: choose another"
                raise SettingError("data_id", f"with the data identifier {start:#x}, {cause}")


def check_across_groups(specs: Iterable[Spec]) -> None:
    """For all streams of a node with several keys, once check_node_streams() passed each key's."""
    mimicry = ControlMimicry()
    for spec in specs:
        mimicry.add(spec, str(spec))


def check_node_streams(cipher: Cipher, specs: Iterable[Spec]) -> bool:
    """Refuses what one node cannot run. True if the streams are SecOC's."""
    use = KeyUse()
    for spec in specs:
        spec.check_cipher(cipher)
        use.add(spec, str(spec))
    return use.is_secoc
