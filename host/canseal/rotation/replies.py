"""What a node answers to an order: the codes of canseal::order::Code, and how an order can fail."""

from dataclasses import dataclass
from enum import Enum, IntEnum


class Code(IntEnum):
    """Of a receipt."""

    SETTLED = 0
    LOADED = 1
    IN_USE = 2
    UNKNOWN_GROUP = 3
    FULL = 4
    CONFLICT = 5
    WRITE_FAILED = 6


class Progress(IntEnum):
    """Of a reply that anybody could have sent."""

    MORE = 0x10
    WORKING = 0x11
    UNVERIFIED = 0x12
    NO_NODE_KEY = 0x13


@dataclass(frozen=True)
class Receipt:
    """A verified one. `generation` is the newest that the node holds, `epoch` that of its start."""

    code: Code
    generation: int
    epoch: bytes

    @property
    def is_unsettled(self) -> bool:
        return self.code in (Code.LOADED, Code.IN_USE)


class Failure(Enum):
    """Why no receipt came. Each completes a sentence that begins with the node's name."""

    SILENT = "does not answer"
    UNCONFIRMED = "answers, but sends no valid receipt"
    RESTARTED = "has restarted"
    NO_NODE_KEY = "has no node key"
    WRONG_NODE_KEY = "has another node key than the one on file"


Outcome = Receipt | Failure

_REFUSALS = {
    Code.UNKNOWN_GROUP: "was not given this group's key",
    Code.FULL: "has an unfinished rotation of another group",
    Code.WRITE_FAILED: "cannot write to its EEPROM",
}
_LIKELY_CAUSES = {
    Failure.SILENT.value: "a node is silent if it is off, or if its sketch lacks Fleet<>, "
    "as a hand-written Node<Cipher> does",
    Failure.UNCONFIRMED.value: "if another program uses this serial adapter, give each its own",
}
_STAGES = {
    Code.SETTLED: "",
    Code.LOADED: ", loaded but not in use",
    Code.IN_USE: " in use, and the key before it",
}


def trouble_in(outcome: Outcome) -> str | None:
    """What asking again would not mend."""
    if isinstance(outcome, Receipt):
        return _REFUSALS.get(outcome.code)
    return None if outcome is Failure.RESTARTED else outcome.value


def likely_cause(trouble: str) -> str:
    """To end a sentence about the trouble."""
    return f" ({_LIKELY_CAUSES[trouble]})" if trouble in _LIKELY_CAUSES else ""


def holding(receipt: Receipt) -> str:
    return f"generation {receipt.generation}{_STAGES[receipt.code]}"
