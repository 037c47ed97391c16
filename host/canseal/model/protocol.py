"""The names and sizes that the library and docs/reference/protocol.md fix."""

from canseal.errors import SettingError

MODES = ("aead", "noad", "auth")  # in the order of canseal::Mode
AUTH_MODE = "auth"
COUNTER_BITS = 48
BITRATES = range(1000, 1_000_001)
DEFAULT_DATA_BITRATE = 2_000_000  # of a CAN FD frame's data
MAX_DATA_BITRATE = 8_000_000
LAST_NODE = 255
LAST_CHANNEL = 0x7FF
DEFAULT_TAG_BYTES = 3
MAX_TAG_BYTES = 6
TAG_LENGTHS = range(DEFAULT_TAG_BYTES, MAX_TAG_BYTES + 1)
BODY_BYTES = 4  # the most in a frame, and
MESSAGE_BYTES = 8  # in a message: both with the default tag

FRAME_BYTES = 8  # of a classic frame
FD_LENGTHS = (*range(FRAME_BYTES + 1), 12, 16, 20, 24, 32, 48, 64)  # by DLC
FD_FRAME_BYTES = FD_LENGTHS[-1]
WHOLE_MESSAGE_BYTES = 64  # the most under a detached seal
WHOLE_MODES = ("aead", "auth")
SEAL_TAG_BYTES = 7
INLINE_TAG_LENGTHS = (4, 8, 12, 16)
DEFAULT_INLINE_TAG_BYTES = 8

DEFAULT_QUEUE_FRAMES = 6  # of a Node's send queue
MAX_QUEUE_FRAMES = 240
QUEUED_FRAME_BYTES = 17  # on an AVR

SECOC_PROFILE = "secoc-1"
SECOC_CIPHER = "aes-128-cmac"
LAST_DATA_ID = 0xFFFF
FRESHNESS_LENGTHS = range(8, 65)
DEFAULT_FRESHNESS_BITS = 64


def body_bytes(tag_bytes: int) -> int:
    """The most that one frame carries beside its tag and counter byte."""
    if tag_bytes not in TAG_LENGTHS:
        cause = f"a tag has {DEFAULT_TAG_BYTES} to {MAX_TAG_BYTES} bytes, not {tag_bytes}"
        raise SettingError("tag_bytes", cause)
    return 7 - tag_bytes


def fd_length(content: int) -> int:
    """Of the shortest CAN FD frame that holds so many bytes."""
    return next(length for length in FD_LENGTHS if length >= content)


def queue_frames(frames_at_once: int) -> int:
    """A generated node's queue. It is never shorter than the default, on which sketches count."""
    return min(max(frames_at_once, DEFAULT_QUEUE_FRAMES), MAX_QUEUE_FRAMES)


def longest_message(tag_bytes: int) -> int:
    return 2 * body_bytes(tag_bytes)
