"""Plain MACs on boards: their in-memory test, and then what the ciphers' sections show too."""

from collections.abc import Sequence
from dataclasses import replace

from canseal.page.blocks import Block, Topic
from canseal.page.wording import sentences
from canseal.study.report.study import Setup
from canseal.study.report.topics import bitrate, latency, layouts, mac_memory, ranking, size


def topic(setups: Sequence[Setup]) -> Topic:
    """Of setups that hold only MACs."""
    in_memory = [block for setup in setups for block in mac_memory.board_blocks(setup)]
    shared = (module.topic(setups) for module in (ranking, latency, layouts, bitrate, size))
    return Topic(
        "macs",
        "MACs",
        sentences(
            "A plain MAC (message authentication code) authenticates a frame and hides nothing: "
            "the payload travels in clear. So MACs are compared only with each other.",
            any(setup.summaries for setup in setups)
            and "Frames carry a 3-byte tag, unless a title names another layout.",
            in_memory
            and "The in-memory test has the lengths and measures of Capra, "
            "\u201cPerformance analysis of MAC algorithms\u201d (2025).",
        ),
        [*in_memory, *(_renamed(block) for each in shared for block in each.blocks)],
        needs="--cipher macs",
    )


def _renamed(block: Block) -> Block:
    caption = block.caption
    title = f"{caption.title} (MACs)"
    return replace(block, caption=replace(caption, name=f"macs-{caption.name}", title=title))
