"""A variant's portable code on this machine, under ASan and UBSan."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from support.ciphers import tools
from support.ciphers.families import Algorithm, Family
from support.ciphers.jobs import Facts, encode_all

COMPILER = ("g++", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@cache
def _probe(family: Family) -> Path:
    command = [*COMPILER, "-O1", *tools.COMMON_FLAGS, *tools.subject_flags(family)]
    command += [tools.PROGRAMS / "host_probe.cpp", *tools.objects(family, ".cpp", *COMPILER, "-O2")]
    folders = [tools.PROGRAMS, *family.folders()]
    return tools.made_once(family.name, folders, command, lambda to: tools.call(*command, "-o", to))


def _lines(variant: Algorithm, jobs: Sequence) -> list[str]:
    output = tools.call(_probe(variant.family), variant.cpp_class, stdin=encode_all(jobs))
    return output.splitlines()


@cache
def facts(variant: Algorithm) -> Facts:
    return Facts.read(_lines(variant, [])[0])


def run(variant: Algorithm, jobs: Sequence) -> list:
    return [job.read(line) for job, line in zip(jobs, _lines(variant, jobs)[1:], strict=True)]
