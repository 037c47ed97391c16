"""`canseal seal`: one message as secured frames."""

from typing import Any

import click

from canseal.cli import values
from canseal.cli.keygen import warn
from canseal.cli.stream_options import NUMBER, StreamOptions, stream_options
from canseal.keys import key_file
from canseal.native import streams
from canseal.protocol import AUTH_MODE, MESSAGE_BYTES


@click.command("seal")
@click.argument("payload", metavar="PAYLOAD_HEX", type=values.hex_bytes(1, MESSAGE_BYTES))
@stream_options
@click.option(
    "--counter",
    type=NUMBER,
    required=True,
    help="Of the frame, or SecOC's freshness value. Two frames take an even counter and the next.",
)
def command(payload: bytes, counter: int, **given: Any) -> None:
    """Print a message's secured frames as cansend takes them, one a line.

    It keeps no count. Two payloads under one key, identifier and counter give both away, so use it
    with test keys, and canseal.bus.SecureBus for real traffic.
    """
    options = StreamOptions(**given)
    key, spec = options.stream(len(payload))
    frames = streams.seal(key, spec, counter, payload)
    if options.key_path is not None and key_file.read(options.key_path).given:
        harm = "is no longer fresh" if spec.mode == AUTH_MODE else "gives payloads away"
        warn(f"nodes use the key in {options.key_path}: a counter that one also uses {harm}")
    for frame in frames:
        click.echo(str(frame))
