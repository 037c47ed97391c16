"""Runs unchanged firmware on simulated Arduinos, each with a CAN module, on one CAN bus."""

from canseal.simulator.adapter import Adapter
from canseal.simulator.batch import run
from canseal.simulator.bench import Node, Wire
from canseal.simulator.compiler import build
from canseal.simulator.events import Event, FailTransmissions, Inject, Replug, Reset, Type, Unplug
from canseal.simulator.live import LiveSimulation
from canseal.simulator.output import BusFrame, SerialLine

__all__ = [
    "Adapter",
    "BusFrame",
    "Event",
    "FailTransmissions",
    "Inject",
    "LiveSimulation",
    "Node",
    "Replug",
    "Reset",
    "SerialLine",
    "Type",
    "Unplug",
    "Wire",
    "build",
    "run",
]
