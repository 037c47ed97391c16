"""What the streams of nodes that share one key must agree on."""

from collections.abc import Iterable

from canseal.errors import SettingError
from canseal.model.ciphers import Cipher
from canseal.model.protocol import COUNTER_BITS
from canseal.model.spec import Spec


class KeyUse:
    """Checks each stream against those that were added before it."""

    def __init__(self) -> None:
        self._first_of_kind: dict[bool, str] = {}
        self._of_data_id: dict[int, tuple[Spec, str]] = {}

    @property
    def is_secoc(self) -> bool:
        return True in self._first_of_kind

    def add(self, spec: Spec, name: str) -> None:
        """Messages call the stream by `name`."""
        kinds = self._first_of_kind
        kinds.setdefault(spec.secoc is not None, name)
        if len(kinds) > 1:
            cause = f"SecOC or none: {kinds[True]} is, and {kinds[False]} is not"
            raise SettingError("profile", f"all streams of a key, and so of a node, are {cause}")
        if spec.secoc is None:
            return
        if spec.secoc.has_freshness and not spec.suits_node:
            cause = f"at least {COUNTER_BITS} bits of freshness, and {name} has {spec.counter_bits}"
            raise SettingError("freshness_bits", f"a node's counter needs {cause}")
        first, other = self._of_data_id.setdefault(spec.secoc.data_id, (spec, name))
        if str(first) != str(spec):
            cause = f"{other} and {name} share the data identifier {spec.secoc.data_id:#x}"
            raise SettingError("data_id", f"{cause}, so each would accept the other's frames")


def check_node_streams(cipher: Cipher, specs: Iterable[Spec]) -> bool:
    """Refuses what one node cannot run. True if the streams are SecOC's."""
    use = KeyUse()
    for spec in specs:
        spec.check_cipher(cipher)
        use.add(spec, str(spec))
    return use.is_secoc
