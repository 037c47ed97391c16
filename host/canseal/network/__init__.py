"""The network file of docs/reference/network.md: a bus's nodes, streams and key files."""

from canseal.network.model import Group, Network, Node, Stream
from canseal.network.reader import load

__all__ = ["Group", "Network", "Node", "Stream", "load"]
