"""The options by which `seal` and `decode` name one stream and its key."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from canseal.cli import values
from canseal.cli.keygen import warn
from canseal.common import private_files
from canseal.common.text import quoted
from canseal.decode.keyring import FileKeyring, Keyring
from canseal.errors import CanSealError, SettingError
from canseal.model.ciphers import catalogue
from canseal.model.protocol import (
    AUTH_MODE,
    DEFAULT_FRESHNESS_BITS,
    DEFAULT_TAG_BYTES,
    FRAME_BYTES,
    FRESHNESS_LENGTHS,
    MAX_TAG_BYTES,
    SECOC_CIPHER,
    SECOC_PROFILE,
    body_bytes,
)
from canseal.model.secoc import MAC_LENGTHS, PROFILES, TOYOTA, SecOc
from canseal.model.spec import USUAL, Key, Spec

Command = Callable[..., None]


def _identifier(text: str) -> int:
    # Tools differ on whether a bare 123 is hex, and a wrong guess would go unnoticed.
    if not re.fullmatch("0x[0-9a-f]{1,8}", text.lower()):
        raise ValueError(f"{quoted(text)} is not up to 8 hex digits after 0x, such as 0x123")
    return int(text, 16)


def _number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,40}|0x[0-9a-f]{1,40}", text.lower()):
        raise ValueError(f"{quoted(text)} is not a whole number from 0, in decimal or after 0x")
    return int(text, 16 if "x" in text.lower() else 10)


NUMBER = values.Parsed("n", _number)

_OPTIONS = (
    click.option(
        "--key-file", "key_path", type=click.Path(path_type=Path), help="From `canseal keygen`."
    ),
    click.option(
        "--key",
        "secret",
        type=values.hex_bytes(1, 64),
        help="A key for tests: other users can see a command line.",
    ),
    click.option(
        "--cipher",
        "cipher_name",
        metavar="NAME",
        help="A cipher or a plain MAC.  [default: the key file's, or ascon-aead128]",
    ),
    click.option(
        "--id", "can_id", type=values.Parsed("0xID", _identifier), help="The CAN identifier."
    ),
    click.option("--extended", is_flag=True, help="The identifier has 29 bits."),
    click.option(
        "--seal-id",
        type=values.Parsed("0xID", _identifier),
        help="The tag follows the message on this identifier: a detached seal, for 1 to 64 bytes.",
    ),
    click.option("--fd", is_flag=True, help="The frames are CAN FD's."),
    values.mode_option,
    click.option(
        "--tag-bytes",
        type=NUMBER,
        help=f"The tag's length, {DEFAULT_TAG_BYTES} to {MAX_TAG_BYTES}. A frame then holds 7 - N "
        f"bytes. With --fd it is 4, 8, 12 or 16.  [default: {DEFAULT_TAG_BYTES}, or 8 with --fd]",
    ),
    click.option(
        "--profile",
        type=values.Parsed("name", values.one_of(list(PROFILES))),
        help=f"AUTOSAR SecOC's frame, under {SECOC_CIPHER}: {', '.join(PROFILES)}.",
    ),
    click.option("--data-id", type=NUMBER, help="SecOC's data identifier, 0 to 0xFFFF."),
    click.option(
        "--freshness-bits",
        type=NUMBER,
        help=f"Of SecOC's whole value, {FRESHNESS_LENGTHS[0]} to {FRESHNESS_LENGTHS[-1]}.  "
        f"[default: the profile's, {DEFAULT_FRESHNESS_BITS} for {SECOC_PROFILE}]",
    ),
    click.option(
        "--sent-freshness-bits",
        type=NUMBER,
        help="How many of that value's low bits a frame carries.  [default: the profile's]",
    ),
    click.option(
        "--mac-bits",
        type=NUMBER,
        help=f"How many bits of SecOC's MAC a frame carries, {MAC_LENGTHS[0]} to "
        f"{MAC_LENGTHS[-1]}.  [default: the profile's]",
    ),
    click.option(
        "--accept-replays",
        is_flag=True,
        help="Allow secoc-2, under which a recorded frame is valid for ever.",
    ),
)


def stream_options(command: Command) -> Command:
    """The command's keyword arguments then include the fields of StreamOptions."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True, repr=False)
class StreamOptions:
    """As they were given. None stands for an option that was not."""

    key_path: Path | None
    secret: bytes | None
    cipher_name: str | None
    can_id: int | None
    extended: bool
    seal_id: int | None
    fd: bool
    mode: str | None
    tag_bytes: int | None
    profile: str | None
    data_id: int | None
    freshness_bits: int | None
    sent_freshness_bits: int | None
    mac_bits: int | None
    accept_replays: bool

    @property
    def has_settings(self) -> bool:
        """Whether any beside the identifier was given."""
        key = (self.key_path, self.secret, self.cipher_name)
        frames = (self.mode, self.tag_bytes, self.profile, self.seal_id)
        given = any(value is not None for value in (*key, *frames))
        return given or self.fd or self._has_secoc_settings

    @property
    def _has_secoc_settings(self) -> bool:
        numbers = (self.data_id, self.freshness_bits, self.sent_freshness_bits, self.mac_bits)
        return self.accept_replays or any(number is not None for number in numbers)

    def stream(self, length: int | None) -> tuple[Keyring, Spec]:
        """Without a `length`, a message is what one classic frame holds."""
        if self.can_id is None:
            raise CanSealError("give the stream's identifier with --id, such as --id 0x123")
        secoc, ring = self._secoc(), self._keyring()
        key = ring.settled.key
        mode = self.mode or (AUTH_MODE if secoc else key.cipher.modes[0])
        tag_bytes = USUAL if self.tag_bytes is None else self.tag_bytes
        length = self._usual_length(secoc) if length is None else length
        try:
            spec = Spec(
                self.can_id,
                self.extended,
                length,
                mode,
                tag_bytes=tag_bytes,
                secoc=secoc,
                seal_id=self.seal_id,
                fd=self.fd,
            )
        except SettingError as error:
            if error.field == "length" and length > 0 and secoc is None and self.seal_id is None:
                raise CanSealError(f"{error}: give one with --seal-id") from error
            raise
        spec.check_cipher(key.cipher)
        return ring, spec

    def _usual_length(self, secoc: SecOc | None) -> int:
        if secoc is not None and not self.fd:
            return FRAME_BYTES - secoc.trailer_bytes
        if self.fd or self.seal_id is not None:
            return FRAME_BYTES
        return body_bytes(DEFAULT_TAG_BYTES if self.tag_bytes is None else self.tag_bytes)

    def _secoc(self) -> SecOc | None:
        if self.profile is None:
            if self._has_secoc_settings:
                raise CanSealError(f"SecOC's options need --profile {SECOC_PROFILE}, or another")
            return None
        data_id = self.can_id if self.data_id is None and self.profile == TOYOTA else self.data_id
        if data_id is None:
            raise CanSealError(
                "give SecOC's data identifier with --data-id, such as --data-id 0x123"
            )
        return SecOc.of_profile(
            self.profile,
            data_id,
            accept_replays=self.accept_replays,
            freshness_bits=self.freshness_bits,
            sent_freshness_bits=self.sent_freshness_bits,
            mac_bits=self.mac_bits,
        )

    def _keyring(self) -> Keyring:
        name = SECOC_CIPHER if self.cipher_name is None and self.profile else self.cipher_name
        named = [] if name is None else values.ciphers_named([name.strip().lower()])
        if len(named) > 1:
            raise CanSealError("a key serves one cipher: name just one with --cipher")
        if self.profile:
            SecOc.check_cipher(named[0])
        if self.key_path is not None and self.secret is None:
            ring = FileKeyring(self.key_path, [cipher.name for cipher in named])
            warn(private_files.exposure(self.key_path))
            return ring
        if self.key_path is not None or self.secret is None:
            raise CanSealError("give the key with either --key-file FILE or, for a test, --key HEX")
        return Keyring(Key(next(iter(named or catalogue().values())), self.secret))
