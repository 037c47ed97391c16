"""details.json: what the CSV files have no place for."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, get_type_hints

from canseal.common.text import printable
from canseal.errors import CanSealError
from canseal.study.logs.events import OURS, Header
from canseal.study.logs.framing import STUDY_FRAMING
from canseal.study.results.model import FORMAT_VERSION, BoardError, Results, Skipped

_LISTS = {"boards": Header, "skipped": Skipped, "errors": BoardError}


class UnreadableDetailsError(CanSealError):
    """The file is damaged or from a newer version."""


@dataclass(frozen=True)
class Details:
    """`results` has no frames. `log_digests` maps each file of logs/ to its SHA-256."""

    results: Results = field(default_factory=Results)
    log_digests: Mapping[str, str] = field(default_factory=dict)


def details_text(results: Results, log_digests: Mapping[str, str]) -> str:
    content = {
        "format_version": FORMAT_VERSION,
        **{name: list(map(asdict, getattr(results, name))) for name in _LISTS},
        "notices": list(results.notices),
        "logs": dict(log_digests),
    }
    return json.dumps(content, indent=2) + "\n"


def read_details(path: Path) -> Details:
    """A missing file reads as empty."""
    if not path.exists():
        return Details()
    try:
        content = json.loads(path.read_bytes())
        if (version := content["format_version"]) > FORMAT_VERSION:
            raise UnreadableDetailsError(
                f"{path.name} has format_version {version}, newer than {FORMAT_VERSION}"
            )
        lists = {
            name: [_item(kind, each) for each in content[name]] for name, kind in _LISTS.items()
        }
        results = Results(**lists, notices=[_checked(str, each) for each in content["notices"]])
        return Details(results, dict(content["logs"]))
    except KeyError as error:
        raise UnreadableDetailsError(f"{path.name} lacks {error}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise UnreadableDetailsError(f"{path.name} is damaged ({error})") from error


def _item(kind: type, values: Mapping[str, object]) -> Any:
    hints = get_type_hints(kind)
    values = {"driver": OURS, "implementation": OURS, **vars(STUDY_FRAMING), **values}
    return kind(**{name: _checked(hint, values[name]) for name, hint in hints.items()})


def _checked(kind: type, value: object) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return printable(value) if isinstance(value, str) else value
