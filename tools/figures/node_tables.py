"""The tables of what a node and its driver cost and achieve."""

import re
from collections.abc import Iterator

from canseal.errors import CanSealError
from canseal.model.ciphers import catalogue
from canseal.model.protocol import SECOC_CIPHER
from figures.benchmark import UNO_MHZ
from figures.data import Part, Record
from figures.markdown import table

_STANDARDS = {
    "AsconAead128": "NIST SP 800-232",
    "Chaskey12": "ISO/IEC 29192-6",
    "Aes128Cmac": "NIST SP 800-38B",
    "SecOcProfile1": "AUTOSAR SecOC",
}
_CYCLES_TEST = "cycles_stay_in_budget_and_depend_on_no_secret"


def tables(unos: Part, layouts: Part, nodes: Part, tests: Part) -> dict[str, str]:
    return {
        "candidates": _candidates(unos, layouts, nodes),
        "longer-tags": _longer_tags(tests),
        "node-sizes": _node_sizes(tests),
        "node-stack": str(_one(tests, "peak_stack")["stack"]),
        "inbox-ram": str(_inbox_ram(tests)),
        "node-spare-ram": str(_one(tests, "every_stream_delivers")["spare_ram_0"]),
        "node-load": table("case | polled driver | `BufferedMcp2515`", _load(tests)),
        "node-times": table("time | polled driver | `BufferedMcp2515`", _times(tests)),
        "drivers": _drivers(tests),
        "junk": _junk(tests),
        "lucky-guess": str(_one(tests, "a_lucky_guess")["lost"]),
    }


def _cases(tests: Part, start: str) -> dict[str, Record]:
    """The cases of the test whose name starts so, by their parameters."""
    named = ((name.partition("[")[2][:-1], name) for name in tests if name.startswith(start))
    return {parameters: tests[name] for parameters, name in named}


def _one(tests: Part, start: str, parameters: str = "") -> Record:
    cases = _cases(tests, start)
    if parameters not in cases:
        raise CanSealError(f"no test_{start}...[{parameters}] has recorded its figures")
    return cases[parameters]


def _candidates(unos: Part, layouts: Part, nodes: Part) -> str:
    by_class = {each.cpp_class: each for each in catalogue().values()}
    rows = []
    for written, size in nodes.items():
        cpp_class = written.removeprefix("LongTags<").removesuffix(">")
        algorithm = by_class.get(cpp_class)
        if written in by_class:
            timed = unos[by_class[written].name]
        else:
            timed = layouts[f"tag-4/{algorithm.name}" if algorithm else f"secoc-1/{SECOC_CIPHER}"]
        secret = "yes" if algorithm and algorithm.encrypts else "no"
        times = (timed["prepared"]["overall_us"] / 1000, timed["whole"]["cycles"] / UNO_MHZ / 1000)
        rows.append((f"`{written}`", secret, _STANDARDS.get(cpp_class, ""), *times, *size.values()))
    heading = "`Node<...>` | secret | algorithm from | delay, ms | CPU at each end, ms a frame"
    return table(f"{heading} | flash | RAM", rows)


def _longer_tags(tests: Part) -> str:
    rows = []
    for case, record in _cases(tests, _CYCLES_TEST).items():
        name, tag_bytes = case.split("/")
        seal, _, accept = record["seal_reject_accept"]
        rows.append((name, int(tag_bytes), seal, accept))
    return table("algorithm | tag bytes | cycles to seal | cycles to open", rows)


def _node_sizes(tests: Part) -> str:
    kinds = {
        "buffered": "as it is, on `BufferedMcp2515<8>`",
        "polled": "on the polled driver",
        "polled sender": "on the polled driver, without its inbox",
    }
    rows = (
        (text, *_one(tests, "flash_and_static_ram", kind)["flash_and_ram"])
        for kind, text in kinds.items()
    )
    return table("`examples/TwoWay` | flash | static RAM", rows)


def _inbox_ram(tests: Part) -> int:
    _, usual = _one(tests, "flash_and_static_ram", "buffered")["flash_and_ram"]
    _, with_six_more = _one(tests, "static_ram_with_more_streams")["flash_and_ram"]
    return int(with_six_more - usual) // 6


def _load(tests: Part) -> Iterator[tuple[str, str, str]]:
    def lost(start: str, parameters: str = "") -> str:
        record = _one(tests, start, parameters)
        if "lost_and_received" in record:
            missing, received = record["lost_and_received"]
        else:
            received, sent = record.get("received_and_offered") or record["received_and_sent"]
            missing = sent - received
        return f"{missing:,} of {missing + received:,} lost"

    def rates(buffered: bool) -> str:
        cases = _cases(tests, "no_frame_is_lost_at_the_promised_rate")
        found = (re.fullmatch(rf"(.*)-(\d+)-{buffered}", case) for case in cases)
        return "; ".join(f"{int(each[2]):,} with {each[1]}" for each in found if each)

    yield "frames a second with no loss, with an extended identifier", rates(False), rates(True)
    yield (
        "eight nodes that always send in the same millisecond",
        lost("eight_nodes_that_always"),
        lost("eight_buffered") + ", with a queue of 16",
    )
    yield "those eight, sending 10 ms apart", lost("eight_nodes_that_boot", "7-4"), ""
    yield "the same with 8-byte messages", lost("eight_nodes_that_boot", "7-8"), ""
    yield "80% unrelated load that the filters stop", lost("nothing_is_lost_under_80"), ""
    yield (
        "the same load on an identifier that passes the filters",
        lost("unrelated_frames_that_pass", "0"),
        lost("a_buffered_node_loses", "False"),
    )
    yield "the same for a listen-only node", "", lost("a_buffered_node_loses", "True")
    yield "one stream beside 20 under another key, from a cold start", lost("twenty_streams"), ""
    slow = (_one(tests, "a_slow_receiver", f"50-50-4-{buffered}") for buffered in (False, True))
    polled, buffered = ("{} in {} passes".format(*each["received_and_passes"]) for each in slow)
    yield "messages that a receiver with `delay(50)` gets", polled, buffered


def _times(tests: Part) -> Iterator[tuple[str, ...]]:
    def ms(seconds: float) -> str:
        return f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"

    def time(start: str, parameters: str, name: str) -> str:
        return ms(_one(tests, start, parameters)[name])

    eights = ("eight_nodes_that_always", "eight_buffered")
    yield (
        "from a common start of eight nodes until all are in sync",
        *(time(each, "", "all_synced_seconds") for each in eights),
    )
    yield (
        "from the reset of a receiver with `delay(50)` until it is in sync",
        *(time("a_slow_receiver", f"50-50-4-{each}", "synced_after") for each in (False, True)),
    )
    naps = _cases(tests, "a_long_message_arrives").values()
    yield (
        "from the first frame of an 8-byte Chaskey-12 message to its delivery, if the sender "
        "then sleeps",
        *(ms(each["longest_seconds"]) for each in naps),
    )
    for who, case in {"the sender": "[0]", "the receiver": "[1]", "both": "[0, 1]"}.items():
        worst = time("messages_resume", case, "longest_recovery_seconds")
        yield f"from a reset of {who} to the next message, worst of 24", "", worst
    others = _cases(tests, "two_nodes_recover").values()
    worst = ms(max(each["longest_recovery_seconds"] for each in others))
    yield "from a reset with a MAC, a longer tag or SecOC, worst of three", worst, ""
    listener = time("a_listener_sends_nothing", "reset", "recovery_seconds")
    yield "from a listen-only node's reset, in one trial", listener, ""
    outage = _one(tests, "a_stream_resumes", "1-False-3")["recovery_seconds_and_missed"][0]
    yield "from the end of an outage of over 254 frames", ms(outage), ""
    short, long = (
        record["longest_cycles"]
        for case, record in _cases(tests, "no_call_takes").items()
        if case.startswith("1-")
    )
    calls = {
        "`poll()`": max(short["poll"], long["poll"]),
        "`send()` of 4 bytes": short["send"],
        "`send()` of 8 bytes": long["send"],
    }
    for call, cycles in calls.items():
        yield f"the longest {call}, in a loop of 1 ms", f"{cycles:,} cycles", ""


def _drivers(tests: Part) -> str:
    polled, buffered = (
        record["flash_and_ram"]
        for case, record in _cases(tests, "flash_and_static_ram").items()
        if case.startswith(("POLLED", "BUFFERED"))
    )
    cycles = _one(tests, "cycles_per_frame")["cycles"]
    rate = _one(tests, "the_handler_alone")["frames_per_second"]
    rows = [
        ("flash, in bytes", polled[0], buffered[0]),
        ("static RAM, in bytes", polled[1], buffered[1]),
        ("cycles to receive a frame, `receive()` included", "", cycles["receive"]),
        ("cycles to send a frame from the listener", "", cycles["send"]),
        ("frames a second between two drivers alone", "", rate),
    ]
    return table("figure | `Mcp2515` | `BufferedMcp2515<8>`", rows)


def _junk(tests: Part) -> str:
    rows: dict[int, list[str]] = {}
    for case, record in _cases(tests, "junk_on_its_identifier").items():
        rows.setdefault(int(case.split("-")[0]), []).append(f"{record['share_delivered']:.0%}")
    return table(
        "junk frames a second | true messages delivered, with evenly spaced junk "
        "| with junk at random times",
        ((rate, *shares) for rate, shares in rows.items()),
    )
