import os
from functools import partial

import pytest

from support.managed_fleet import ONE_GROUP, Fleet


@pytest.fixture
def new_fleet(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # no test here cuts the computer's power

    def make(*arguments, **options):
        return Fleet(tmp_path_factory.mktemp("fleet"), monkeypatch, *arguments, **options)

    return make


@pytest.fixture
def cart(new_fleet):
    """Two groups. The brakes and the remote are in both."""
    return new_fleet()


@pytest.fixture
def new_group(new_fleet):
    return partial(new_fleet, ONE_GROUP)


@pytest.fixture
def group(new_group):
    """One group, of the pedal, the brakes and the remote."""
    return new_group()
