"""How a batch's messages lie in their frames. Results that differ in it are never pooled."""

from dataclasses import dataclass, fields
from typing import Self

from canseal.model.protocol import BODY_BYTES, DEFAULT_TAG_BYTES, body_bytes
from canseal.model.secoc import AUTOSAR_PROFILES
from canseal.model.spec import Layout

COMPACT = Layout.COMPACT.value
DETACHED = Layout.DETACHED.value
INLINE = Layout.INLINE.value
LAYOUTS = (COMPACT, DETACHED, INLINE, *AUTOSAR_PROFILES)
_USUAL_PAYLOAD = b"Test"


@dataclass(frozen=True)
class Framing:
    """The defaults are the study's, and stand for what a log or a table leaves out.

    `data_bitrate` is 0 on classic CAN. Of SecOC's MAC, `tag_bytes` counts the whole bytes.
    """

    layout: str = COMPACT
    tag_bytes: int = DEFAULT_TAG_BYTES
    data_bitrate: int = 0

    @classmethod
    def of(cls, holder: object) -> Self:
        """Of anything that has these fields."""
        return cls(*(getattr(holder, name) for name in FRAMING_FIELDS))

    @property
    def fd(self) -> bool:
        return self.data_bitrate != 0

    @property
    def overlaps(self) -> bool:
        """Whether the boards work while frames are on the wire, so that times do not add up."""
        return self.layout == DETACHED

    @property
    def usual_payload(self) -> bytes:
        """The study's, or as much of it as one frame holds."""
        return _USUAL_PAYLOAD[
            : body_bytes(self.tag_bytes) if self.layout == COMPACT else BODY_BYTES
        ]

    @property
    def words(self) -> list[str]:
        has_choice = self.layout in (COMPACT, INLINE)
        return [
            self.layout,
            *([f"{self.tag_bytes}-byte tag"] if has_choice else []),
            *([f"CAN FD at {self.data_bitrate / 1e6:g} Mbit/s"] if self.fd else []),
        ]

    def __str__(self) -> str:
        return ", ".join(self.words)


FRAMING_FIELDS = tuple(each.name for each in fields(Framing))
STUDY_FRAMING = Framing()
