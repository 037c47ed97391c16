"""How advice names a stream's settings: as options, or as the fields of a network file."""

from collections.abc import Mapping, Sequence

# By the network file's names. True is a flag, and a number is already text.
Settings = Mapping[str, str | bool]

_TEXT_FIELDS = ("mode", "profile")


class OptionTerms:
    def names(self, *fields: str) -> str:
        return ", ".join(map(_option, fields))

    def values(self, settings: Settings) -> str:
        return " ".join(
            _option(field) if value is True else f"{_option(field)} {value}"
            for field, value in settings.items()
        )

    def change(self, settings: Settings, dropped: Sequence[str] = ()) -> str:
        without = f", without {' and '.join(map(_option, dropped))}" if dropped else ""
        return f"use {self.values(settings)}{without}"

    def turn_on(self, field: str) -> str:
        return f"add {_option(field)}"


class FileTerms:
    def names(self, *fields: str) -> str:
        return f"{', '.join(f'`{field}`' for field in fields)} in the network file"

    def values(self, settings: Settings) -> str:
        lines = (f"{field} = {_toml(field, value)}" for field, value in settings.items())
        return f"{', '.join(lines)} in the network file"

    def change(self, settings: Settings, dropped: Sequence[str] = ()) -> str:
        without = f", and remove {' and '.join(dropped)}" if dropped else ""
        return f"set {self.values(settings)}{without}"

    def turn_on(self, field: str) -> str:
        return self.change({field: True})


Terms = OptionTerms | FileTerms


def _option(field: str) -> str:
    return f"--{field.replace('_', '-')}"


def _toml(field: str, value: str | bool) -> str:
    if value is True:
        return "true"
    return f'"{value}"' if field in _TEXT_FIELDS else str(value)
