"""The figures that the firmware's tests record, read from pytest's JUnit file."""

import ast
import subprocess
import sys
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from canseal.errors import CanSealError
from figures import ROOT, WORK
from figures.data import Part

# For each file under test/firmware, words from the names of the tests that the tables need.
_TESTS = {
    "driver/test_buffered.py": ("handler_alone", "cycles_per_frame"),
    "driver/test_driver_size.py": ("flash_and_static_ram",),
    "node/test_busy_bus.py": ("eight", "unrelated", "passes_the_mask", "no_call_takes"),
    "node/test_examples.py": ("at_any_phase",),
    "node/test_habits.py": ("sleeps_at_once",),
    "node/test_junk.py": ("junk_on_its", "lucky_guess"),
    "node/test_many_streams.py": ("stack_stays_clear", "twenty_streams"),
    "node/test_other_frames.py": ("recover_from_resets", "cycles_stay_in_budget"),
    "node/test_outages.py": ("plug_is_back", "resumes_at_the_next_sync"),
    "node/test_slow_loops.py": ("slow_receiver_syncs",),
    "test_footprint.py": ("static_ram", "peak_stack"),
    "test_throughput.py": ("promised_rate",),
}


def measure() -> Part:
    return _run(_TESTS)


def measure_rates() -> Part:
    """A search for each rate, which takes too long for `make test`."""
    return _run({"test_throughput.py": ("highest_rate",)})


def measure_rotations() -> Part:
    return _run({"fleet/test_costs.py": ("ring",)})


def _run(tests: Mapping[str, Sequence[str]]) -> Part:
    """By the test's name, with its parameters and without `test_`."""
    report = WORK / "tests.xml"
    WORK.mkdir(parents=True, exist_ok=True)
    words = " or ".join(word for words in tests.values() for word in words)
    command = [sys.executable, "-m", "pytest", "-q", "-k", words, f"--junitxml={report}"]
    command += ["-o", "junit_family=xunit1", *(f"test/firmware/{file}" for file in tests)]
    if subprocess.run(command, cwd=ROOT, check=False).returncode != 0:
        raise CanSealError("a test that records figures has failed")
    return {
        case.attrib["name"].removeprefix("test_"): {
            each.attrib["name"]: ast.literal_eval(each.attrib["value"])
            for each in case.iter("property")
        }
        for case in ElementTree.parse(report).iter("testcase")
    }
