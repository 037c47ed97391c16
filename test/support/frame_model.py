"""The frame format of docs/protocol.md, written independently of the library."""

from support import ascon_model

KINDS = {"aead": 0, "noad": 1, "auth": 2}
MAC_KIND = 3
TEST_KEY = bytes(range(16))


def _nonce(can_id, extended, kind, dlc, counter):
    identifier = (can_id | extended << 31).to_bytes(4, "little")
    return identifier + bytes([kind, dlc]) + counter.to_bytes(6, "big")


def seal(key, can_id, extended, mode, counter, payload, encrypt=ascon_model.encrypt):
    dlc = len(payload) + 4
    header = bytes([0, dlc]) + can_id.to_bytes(4 if extended else 2, "little")
    nonce = _nonce(can_id, extended, KINDS[mode], dlc, counter) + bytes(4)
    if mode == "auth":
        sealed = payload + encrypt(key, nonce, payload + header, b"")
    else:
        sealed = encrypt(key, nonce, header if mode == "aead" else b"", payload)
    return sealed[: len(payload) + 3] + bytes([counter & 0xFF])


def seal_with_mac(can_id, extended, counter, payload, tag_of):
    """`tag_of` takes the nonce and the payload."""
    nonce = _nonce(can_id, extended, MAC_KIND, len(payload) + 4, counter)
    return payload + tag_of(nonce, payload)[:3] + bytes([counter & 0xFF])
