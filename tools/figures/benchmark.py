"""The figures of `canseal bench`, read from its CSV files."""

import csv
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from canseal.errors import CanSealError
from canseal.model.ciphers import catalogue
from figures import WORK
from figures.data import Part, Record

UNO_MHZ = 16
_CONDITIONS = {
    "source": "sim",
    "board": "uno",
    "id_type": "extended",
    "bitrate": "500000",
    "payload_bytes": "4",
    "driver": "canseal",
    "implementation": "canseal",
    "layout": "compact",
    "tag_bytes": "3",
}
LEADING = ("ascon-aead128", "schwaemm-128-128", "tinyjambu-128", "grain-128aead", "chaskey-12")
_ON_LEADING = f"--cipher {','.join(LEADING)}"
_EIGHT, _SIXTY_FOUR = (f"--payload {bytes(range(0x30, 0x30 + n)).hex()}" for n in (8, 64))
_LAYOUT_OPTIONS = {
    "compact-8": f"--layout compact {_EIGHT} {_ON_LEADING}",
    "detached-8": f"--layout detached {_EIGHT} {_ON_LEADING}",
    "detached-64": f"--layout detached {_SIXTY_FOUR} {_ON_LEADING}",
    "inline-8": f"--fd {_EIGHT} {_ON_LEADING}",
    "fd-detached-64": f"--fd --layout detached {_SIXTY_FOUR} {_ON_LEADING}",
    "tag-4": "--tag-bytes 4 --cipher ascon-aead128,aes-128-cmac",
    **{f"secoc-{number}": f"--profile secoc-{number}" for number in (1, 2, 3)},
}


def measure_unos(results: Path | None = None) -> Part:
    """Runs the benchmark of `make study`, unless its `results` are given."""
    results = results or _bench("unos", "--sim", "--cipher", "all", "--precompute", "off,on")
    part = read_unos(results)
    for name in catalogue():
        if not {"whole", "prepared"} & part.get(name, {}).keys():
            raise CanSealError(f"{results} has no frames of {name}: it is not from `make study`")
    return part


def read_unos(results: Path) -> Part:
    part: Part = defaultdict(dict)
    algorithms = catalogue()
    for row in _rows(results / "summary.csv"):
        usual = _CONDITIONS | {"mode": algorithms[row["cipher"]].modes[0]}
        fits = all(row.get(name, value) == value for name, value in usual.items())
        if fits and not row["skipped_reason"]:
            part[row["cipher"]] |= _times(row, results)
    for row in _rows(results / "memory.csv"):
        cycles = _slower_in_cycles(row["encrypt_us"], row["decrypt_us"])
        part[row["cipher"]][f"memory_{row['bytes']}"] = cycles
    for row in _rows(results / "sizes.csv"):
        part[row["cipher"]]["size"] = _numbers(row, "flash_bytes static_ram_bytes stack_bytes")
    for row in _rows(results / "macs.csv"):
        columns = "cycles set_key_cycles stack_bytes flash_bytes"
        part[row["cipher"]][f"memory_{row['bytes']}"] = _numbers(row, columns)
    return {name: part[name] for name in algorithms if name in part}


def measure_layouts() -> Part:
    """By the case and the algorithm, as in `detached-8/chaskey-12`."""
    part: Part = defaultdict(dict)
    for case, options in _LAYOUT_OPTIONS.items():
        results = _bench(case, "--sim", "--precompute", "off,on", "--runs", "50", *options.split())
        rows = sorted(_rows(results / "summary.csv"), key=lambda row: row["cipher"])
        for row in rows:
            part[f"{case}/{row['cipher']}"] |= _times(row, results)
    return part


def _times(row: dict[str, str], results: Path) -> Record:
    if row["verified"] != row["frames"]:
        raise CanSealError(f"{results}: not every frame of {row['cipher']} has verified")
    times = {
        "cycles": _slower_in_cycles(row["encrypt_mean_us"], row["decrypt_mean_us"]),
        "overall_us": round(float(row["overall_mean_us"])),
    }
    return {"prepared" if row["precompute"] == "on" else "whole": times}


def measure_pc() -> Part:
    part: Part = defaultdict(dict)
    for row in _rows(_bench("pc", "--native") / "native.csv"):
        columns = "authenticate_ns operations_per_second stack_bytes code_bytes"
        part[row["cipher"]][f"memory_{row['bytes']}"] = _numbers(row, columns)
        part["machine"] = {"cpu": row["cpu"], "compiler": row["compiler"]}
    return part


def _bench(name: str, *options: str) -> Path:
    out = WORK / name
    canseal = str(Path(sys.executable).with_name("canseal"))
    command = [canseal, "bench", *options, "--out", str(out), "--overwrite"]
    if subprocess.run(command, check=False).returncode != 0:
        raise CanSealError(f"canseal bench {' '.join(options)} has failed")
    return out


def _rows(path: Path) -> list[dict[str, str]]:
    """The benchmark writes no file for a table with no rows."""
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _slower_in_cycles(*microseconds: str) -> int:
    return round(max(map(float, microseconds)) * UNO_MHZ)


def _numbers(row: dict[str, str], columns: str) -> dict[str, int]:
    return {name.removesuffix("_bytes"): round(float(row[name])) for name in columns.split()}
