"""`canseal seal`: one message as secured frames."""

from typing import Any

import click

from canseal.cli import values
from canseal.cli.keygen import warn
from canseal.cli.stream_options import NUMBER, StreamOptions, stream_options
from canseal.engine import streams
from canseal.model import key_file
from canseal.model.ciphers import Cipher, Use
from canseal.model.protocol import AUTH_MODE, WHOLE_MESSAGE_BYTES


@click.command("seal", short_help="Print one message's secured frames.")
@click.argument("payload", metavar="PAYLOAD_HEX", type=values.hex_bytes(1, WHOLE_MESSAGE_BYTES))
@stream_options
@click.option(
    "--counter",
    type=NUMBER,
    help="Of the message, or SecOC's freshness value. Two compact frames take an even counter and "
    "the next.",
)
def command(payload: bytes, counter: int | None, **given: Any) -> None:
    """Print a message's secured frames as cansend takes them, one a line.

    With --seal-id the body's frames come first, and then the seal.

    It keeps no count. Two payloads under one key, identifier and counter give both away, so use it
    with test keys, and canseal.bus.SecureBus for real traffic.
    """
    options = StreamOptions(**given)
    ring, spec = options.stream(len(payload))
    key = ring.settled.key
    if counter is None and spec.counter_bits:
        raise click.MissingParameter(param_hint="'--counter'", param_type="option")
    frames = streams.seal(key, spec, counter or 0, payload)
    if spec.counter_bits and options.key_path is not None and key_file.read(options.key_path).given:
        harm = _harm_of_reuse(key.cipher, spec.mode)
        warn(f"nodes use the key in {options.key_path}: a counter that one also uses {harm}")
    for frame in frames:
        click.echo(str(frame))


def _harm_of_reuse(cipher: Cipher, mode: str) -> str:
    """A cipher's tag needs a new nonce even where it hides nothing, and so does Poly1305's."""
    if mode != AUTH_MODE:
        return "gives payloads away"
    needs_nonce = not cipher.is_mac or cipher.use is Use.BENCHMARK_ONLY
    return "can let others forge frames" if needs_nonce else "is no longer fresh"
