"""A PC as a node of a secured bus, through python-can. docs/reference/python.md is the manual."""

from canseal.bus.membership import Membership
from canseal.bus.messages import UnsecuredMessage, UnverifiedMessage, VerifiedMessage
from canseal.bus.new_state import create_state, update_state
from canseal.bus.secoc import RejectedFrameError, SecOcReceiver, SecOcStream
from canseal.bus.secure_bus import SecureBus
from canseal.bus.simulated import SimulatedBus
from canseal.engine.node import Diagnosis, WatchCounts
from canseal.model.spec import Spec

__all__ = [
    "Diagnosis",
    "Membership",
    "RejectedFrameError",
    "SecOcReceiver",
    "SecOcStream",
    "SecureBus",
    "SimulatedBus",
    "Spec",
    "UnsecuredMessage",
    "UnverifiedMessage",
    "VerifiedMessage",
    "WatchCounts",
    "create_state",
    "update_state",
]
