"""The names and sizes that docs/protocol.md and docs/secoc.md fix."""

from canseal.errors import CanSealError

MODES = ("aead", "noad", "auth")  # in the order of canseal::Mode
AUTH_MODE = "auth"
COUNTER_BITS = 48
LAST_CHANNEL = 0x7FF
DEFAULT_TAG_BYTES = 3
MAX_TAG_BYTES = 6
TAG_LENGTHS = range(DEFAULT_TAG_BYTES, MAX_TAG_BYTES + 1)
BODY_BYTES = 4  # the most in a frame, and
MESSAGE_BYTES = 8  # in a message: both with the default tag

SECOC_PROFILE = "secoc-1"
SECOC_CIPHER = "aes-128-cmac"
LAST_DATA_ID = 0xFFFF
FRESHNESS_LENGTHS = range(8, 65)
DEFAULT_FRESHNESS_BITS = 64


def body_bytes(tag_bytes: int) -> int:
    """The most that one frame carries beside its tag and counter byte."""
    if tag_bytes not in TAG_LENGTHS:
        raise CanSealError(
            f"a tag has {DEFAULT_TAG_BYTES} to {MAX_TAG_BYTES} bytes, not {tag_bytes}"
        )
    return 7 - tag_bytes


def longest_message(tag_bytes: int) -> int:
    return 2 * body_bytes(tag_bytes)
