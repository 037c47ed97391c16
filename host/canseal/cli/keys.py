"""`canseal keys`: which generation each node holds."""

from contextlib import nullcontext
from pathlib import Path

import click

from canseal import network as network_file
from canseal.cli import managed_bus
from canseal.cli.keygen import warn
from canseal.cli.managed_bus import say
from canseal.errors import CanSealError
from canseal.model import node_keys
from canseal.rotation import report
from canseal.rotation.courier import Courier
from canseal.rotation.pace import Pace
from canseal.rotation.replies import likely_cause, trouble_in
from canseal.rotation.roster import LOCK_SECONDS, Roster, read_key_file
from canseal.rotation.survey import Survey, survey


@click.command("keys", short_help="Show which generation of each key the nodes hold.")
@managed_bus.options(bus_required=False)
def command(
    network_path: Path, interface: str | None, channel: str | None, patience: float
) -> None:
    """Show each group's nodes, with their generations, unfinished rotations and revoked nodes.

    With a bus, the boards are asked, and the exit status is 0 only if each one answers for all its
    groups. Otherwise it shows what the files record. No key is printed, and nothing is changed.
    """
    if (interface is None) != (channel is None):
        raise CanSealError("asking the boards takes both --interface and --channel")
    network = network_file.load(network_path)
    path = node_keys.path_for(network.path)
    # A node collects one order at a time, so asking it would disturb a rotation.
    reading = (
        node_keys.locked(path, LOCK_SECONDS) if interface else nullcontext(node_keys.read(path))
    )
    with reading as records:
        roster = Roster(network, records)
        files = {group: read_key_file(group) for group in network.groups}
        causes = (roster.missing_node_keys(group, file) for group, file in files.items())
        missing = next(filter(None, causes), None)
        if missing and interface:
            raise CanSealError(f"the boards cannot be asked, because {missing}")
        warn(missing)
        found = _ask(roster, interface, channel, patience) if interface and channel else {}
    managed_bus.warn_of_files(roster, (group.key_file for group in files))
    say("As the boards report it:" if interface else "As the files record it:")
    for group, file in files.items():
        for line in ("", *report.inventory(roster, group, file, found.get(group, {}))):
            say(line)
    if roster.revoked:
        say("")
        say(f"Revoked: {', '.join(map(roster.name, sorted(roster.revoked)))}")
    if failed := {
        number: trouble
        for answers in found.values()
        for number, each in answers.items()
        if (trouble := trouble_in(each))
    }:
        cause = likely_cause(failed[min(failed)])
        raise CanSealError(f"no generation was reported by {roster.names(failed)}{cause}")


def _ask(roster: Roster, interface: str, channel: str, patience: float) -> Survey:
    network = roster.network
    members = {number for group in network.groups for number in roster.members(group)}
    contacts = roster.contacts(sorted(n for n in members if not roster.why_unreachable(n)))
    with managed_bus.opened(network, interface, channel) as link:
        courier = Courier(link, network.control_prefix, Pace(network.bitrate, patience), contacts)
        return survey(roster, courier, contacts)
