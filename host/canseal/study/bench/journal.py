"""What an experiment has finished so far, kept in its folder so that it can be resumed."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from canseal.common.files import write_all
from canseal.errors import CanSealError
from canseal.study.logs.events import OURS
from canseal.study.logs.framing import STUDY_FRAMING
from canseal.study.results.directory import LOGS
from canseal.study.results.model import Skipped

JOURNAL = "progress.json"
_FORMAT = 1
_UNLESS_SAVED = {"--driver": OURS, "--implementation": OURS, "layout": str(STUDY_FRAMING)}


@dataclass
class CipherProgress:
    """`batches` and `skipped` are by the name of the combination."""

    logs: list[str] = field(default_factory=list)
    batches: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, Skipped] = field(default_factory=dict)
    memory_measured: bool = False

    def has_finished(self, combination: object) -> bool:
        return str(combination) in self.batches or str(combination) in self.skipped


class Journal:
    """`conditions` are what a resumed run must repeat. With no path it saves nothing."""

    def __init__(self, path: Path | None = None, conditions: Mapping[str, str] = {}) -> None:
        self.ciphers: dict[str, CipherProgress] = {}
        self.unspent_counter = 0
        self._path = path
        self._conditions = dict(conditions)
        self._lock = threading.Lock()

    def of(self, cipher: str) -> CipherProgress:
        """Results list the ciphers in the order in which they were first asked for here."""
        with self._lock:
            return self.ciphers.setdefault(cipher, CipherProgress())

    @contextmanager
    def changing(self, cipher: str) -> Iterator[CipherProgress]:
        progress = self.of(cipher)
        with self._lock:
            yield progress
            if self._path is not None:
                content = {
                    "format": _FORMAT,
                    "conditions": self._conditions,
                    "unspent_counter": self.unspent_counter,
                    "ciphers": {name: asdict(each) for name, each in self.ciphers.items()},
                }
                write_all({self._path: json.dumps(content, indent=1).encode()})

    @classmethod
    def resume(cls, path: Path, conditions: Mapping[str, str]) -> "Journal":
        journal = cls(path, conditions)
        try:
            content = json.loads(path.read_bytes())
            if content["format"] != _FORMAT:
                raise CanSealError(f"{path} is from another version of canseal: cannot resume")
            saved = _UNLESS_SAVED | content["conditions"]
            earlier = {name: saved[name] for name in conditions}
            journal.unspent_counter = int(content["unspent_counter"])
            journal.ciphers = {name: _read(each) for name, each in content["ciphers"].items()}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CanSealError(f"{path} is damaged, so the run cannot be resumed") from error
        for name, value in conditions.items():
            if earlier[name] != value:
                shown = "" if name == "--key" else f" ({earlier[name]}, not {value})"
                raise CanSealError(f"cannot resume: that run had another {name}{shown}")
        for progress in journal.ciphers.values():
            for log in (path.parent / LOGS / name for name in progress.logs):
                if not log.is_file():
                    raise CanSealError(f"cannot resume: {log} is gone")
        return journal


def _read(saved: Mapping[str, object]) -> CipherProgress:
    match saved:
        case {
            "logs": list(logs),
            "batches": dict(batches),
            "skipped": dict(skipped),
            "memory_measured": bool(memory_measured),
        }:
            return CipherProgress(
                [Path(log).name for log in logs],
                {name: str(batch) for name, batch in batches.items()},
                {name: Skipped(**each) for name, each in skipped.items()},
                memory_measured,
            )
    raise ValueError(saved)
