"""`canseal rotate`: replaces a group's key over the bus, and revokes nodes."""

from pathlib import Path

import click

from canseal import network as network_file
from canseal.cli import managed_bus
from canseal.cli.managed_bus import say
from canseal.errors import CanSealError, InterruptedByUserError
from canseal.rotation import report
from canseal.rotation.group_rotation import StoppedError
from canseal.rotation.manager import managing
from canseal.rotation.pace import Pace

_AGAIN = "the same command finishes the job"


@click.command("rotate", short_help="Replace a key over the bus, or revoke a node.")
@managed_bus.options(bus_required=True)
@click.option(
    "--key-file",
    "key_path",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The group.  [default: the only one; with --without, all that the node holds]",
)
@click.option(
    "--without",
    metavar="NODE",
    multiple=True,
    help="Revoke this node, by name or number, until it is provisioned again. Repeatable.",
)
def command(
    network_path: Path,
    interface: str,
    channel: str,
    patience: float,
    key_path: Path | None,
    without: tuple[str, ...],
) -> None:
    """Give every member of a group a new key, while its streams run.

    If a member is off or the run is cut short, the same command finishes the job later. The exit
    status is 0 only if every member has confirmed the new key and wiped the old one.
    """
    network = network_file.load(network_path)
    with managing(network, key_path, without) as manager:
        managed_bus.warn_of_files(manager.roster, (each.file.path for each in manager.rotations))
        try:
            with managed_bus.opened(network, interface, channel) as link:
                manager.run(link, Pace(network.bitrate, patience), say)
        except StoppedError as stop:
            advice = f"once that is put right, {_AGAIN}; --without revokes a node that is gone"
            raise CanSealError(f"{stop}; {advice}") from None
        except KeyboardInterrupt:
            raise InterruptedByUserError(f"interrupted; {_AGAIN}") from None
        finally:
            if manager.has_begun:
                for line in report.closing(manager):
                    say(line)
