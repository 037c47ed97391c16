"""The settings of AUTOSAR SecOC's frame, and the profiles that give them names."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from canseal.errors import CanSealError, SettingError
from canseal.model.ciphers import Cipher
from canseal.model.protocol import (
    DEFAULT_FRESHNESS_BITS,
    FRESHNESS_LENGTHS,
    LAST_DATA_ID,
    SECOC_CIPHER,
    SECOC_PROFILE,
)

MAC_LENGTHS = range(24, 129)  # in bits
FEWEST_NODE_SENT_BITS = 4  # or the frames that overtake a sync would put it out of reach
TOYOTA = "toyota"


class Bits(NamedTuple):
    freshness_bits: int  # of the whole value, which enters the MAC
    sent_freshness_bits: int
    mac_bits: int


AUTOSAR_PROFILES = {
    SECOC_PROFILE: Bits(DEFAULT_FRESHNESS_BITS, 8, 24),
    "secoc-2": Bits(0, 0, 24),
    "secoc-3": Bits(DEFAULT_FRESHNESS_BITS, 4, 28),
}
PROFILES = {**AUTOSAR_PROFILES, TOYOTA: Bits(46, 4, 28)}


@dataclass(frozen=True)
class SecOc:
    """What a SecOC stream has beside the usual settings. The defaults are profile 1's."""

    data_id: int
    freshness_bits: int = DEFAULT_FRESHNESS_BITS
    sent_freshness_bits: int = PROFILES[SECOC_PROFILE].sent_freshness_bits
    mac_bits: int = PROFILES[SECOC_PROFILE].mac_bits
    accept_replays: bool = False
    is_toyota: bool = False  # the freshness value is then no plain counter

    def __post_init__(self) -> None:
        if not 0 <= self.data_id <= LAST_DATA_ID:
            cause = f"a data identifier is 0 to 0xFFFF, not {self.data_id:#x}"
            raise SettingError("data_id", cause)
        if self.is_toyota and self.bits != PROFILES[TOYOTA]:
            cause = f"profile {TOYOTA} has fixed lengths; for others, start from secoc-3"
            raise SettingError("profile", cause)
        if self.mac_bits not in MAC_LENGTHS:
            cause = f"{MAC_LENGTHS[0]} to {MAC_LENGTHS[-1]} bits of the MAC, not {self.mac_bits}"
            raise SettingError("mac_bits", f"a frame carries {cause}")
        self._check_freshness()

    @classmethod
    def of_profile(
        cls, profile: str, data_id: int, *, accept_replays: bool = False, **bits: int | None
    ) -> Self:
        """`bits` are fields of Bits. Each replaces the profile's own, unless it is None."""
        if profile not in PROFILES:
            cause = f"the profile {profile!r} is not one of {', '.join(PROFILES)}"
            raise SettingError("profile", cause)
        given = {name: count for name, count in bits.items() if count is not None}
        lengths = PROFILES[profile]._replace(**given)
        return cls(data_id, *lengths, accept_replays, profile == TOYOTA)

    @property
    def bits(self) -> Bits:
        return Bits(self.freshness_bits, self.sent_freshness_bits, self.mac_bits)

    @property
    def has_freshness(self) -> bool:
        return self.freshness_bits != 0

    @property
    def trailer_bytes(self) -> int:
        """What follows the payload."""
        return (self.sent_freshness_bits + self.mac_bits + 7) // 8

    @property
    def window(self) -> int:
        """How many freshness values the sent bits tell apart."""
        return 1 << self.sent_freshness_bits

    @property
    def is_profile_1(self) -> bool:
        """Profile 1 leaves the whole value's length open."""
        return self.bits[1:] == PROFILES[SECOC_PROFILE][1:]

    def input_bytes(self, length: int) -> int:
        """Of the MAC, for a payload of `length` bytes."""
        return 2 + length + (self.freshness_bits + 7) // 8

    def check_sendable(self, freshness: int) -> None:
        if self.is_toyota and (freshness >> 10 ^ freshness) & 3:
            form = "trip * 2^30 + reset * 2^10 + message * 4 + reset % 4"
            raise CanSealError(f"profile {TOYOTA} has no value {freshness:#x}: each is {form}")

    @staticmethod
    def check_cipher(cipher: Cipher) -> None:
        if cipher.name != SECOC_CIPHER:
            raise SettingError("cipher", f"SecOC uses {SECOC_CIPHER}, not {cipher.name}")

    def _check_freshness(self) -> None:
        whole, sent = self.freshness_bits, self.sent_freshness_bits
        if self.has_freshness and whole not in FRESHNESS_LENGTHS:
            span = f"{FRESHNESS_LENGTHS[0]} to {FRESHNESS_LENGTHS[-1]}"
            raise SettingError("freshness_bits", f"a freshness value has {span} bits, not {whole}")
        if not 0 <= sent <= whole:
            cause = f"the freshness value has {whole} bits, so a frame cannot carry {sent} of them"
            raise SettingError("sent_freshness_bits", cause)
        if self.has_freshness and self.accept_replays:
            cause = "a stream with a freshness value refuses replays: only secoc-2 can accept them"
            raise SettingError("accept_replays", cause)
        if not (self.has_freshness or self.accept_replays):
            raise SettingError(
                "profile",
                "without a freshness value, a recorded frame is valid for ever; to allow that, "
                "give --accept-replays, or set accept_replays in a network file or in Python",
            )
