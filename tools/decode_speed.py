"""Measures `canseal decode`: python tools/decode_speed.py [--cipher NAME] [--detached] [FRAMES...]

The log is one stream with a sync after every 100 messages, and every message costs a verification.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from canseal.engine import node
from canseal.model.ciphers import catalogue
from canseal.model.spec import Key, Spec

COMPACT = Spec(0x123)
DETACHED = Spec(0x123, length=8, seal_id=0x124)
MESSAGES_PER_SYNC = 100


def write_log(path: Path, key: Key, spec: Spec, messages: int) -> None:
    """Each start of a node syncs. That is the dearest sync, since it has to be verified."""
    store = node.new_store(key, 1, streams=[spec])
    with path.open("w") as log:
        for first in range(0, messages, MESSAGES_PER_SYNC):
            sender = node.Node(key.cipher, store, [spec], [])
            for number in range(first, min(messages, first + MESSAGES_PER_SYNC)):
                sender.send(spec, number.to_bytes(spec.length, "little"))
            time = f"({1_700_000_000 + first / 1000:.6f})"
            log.writelines(f"{time} can0 {frame}\n" for frame in sender.take_frames())
            store = sender.store


def measure(key: Key, spec: Spec, frames: int) -> tuple[float, float]:
    """CPU seconds, start-up included, and the peak memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        log, out = Path(folder, "bus.log"), Path(folder, "out.csv")
        messages = frames // spec.frames
        write_log(log, key, spec, messages)
        command: list[Path | str] = [
            Path(sys.executable).with_name("canseal"),
            "decode",
            log,
            "--out",
            out,
        ]
        command += ["--cipher", key.cipher.name, "--key", key.secret.hex(), "--id", str(spec)]
        command += [] if spec.seal_id is None else ["--seal-id", hex(spec.seal_id)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            assert child.stdout
            summary = child.stdout.read()
            usage = os.wait4(child.pid, 0)[2]
        if f": {messages:,} ok" not in summary:
            sys.exit(f"not every frame verified: {summary}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=int, nargs="*", default=[1_000_000, 10_000_000])
    parser.add_argument("--cipher", default="ascon-aead128")
    parser.add_argument("--detached", action="store_true", help="8 bytes and a seal a message")
    options = parser.parse_args()
    spec = DETACHED if options.detached else COMPACT
    cipher = catalogue()[options.cipher]
    key = Key(cipher, bytes(range(cipher.key_bytes)))
    measure(key, spec, spec.frames)  # builds what the others use
    for frames in options.frames:
        seconds, mebibytes = measure(key, spec, frames)
        rate = f"{frames / seconds:,.0f} frames/s"
        print(f"{frames:,} frames: {seconds:.1f} s of CPU, {rate}, {mebibytes:.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
