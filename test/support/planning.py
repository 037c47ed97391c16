"""Runs `canseal plan` in this process."""

import json

from click.testing import CliRunner

from canseal.cli import plan

SYNC_BITS_A_SECOND = 2 * 160 / 0.8


def run(*arguments):
    return CliRunner().invoke(plan.command, list(map(str, arguments)))


def planned(*arguments):
    result = run(*arguments, "--json")
    assert result.exception is None, result.output
    return json.loads(result.stdout)


def by_name(records):
    return {each["name"]: each for each in records}
