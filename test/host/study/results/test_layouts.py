"""Results of different layouts stand side by side, and are never taken for each other."""

from pathlib import Path

import pytest

from canseal.errors import CanSealError
from canseal.study.results import directory
from support.logs import Batch, boot, write_pair

STUDY = Batch(source="sim", id_type="extended")
SEALED = STUDY.but(batch="00000002", framing=("detached", 7), overall_us=1500)
LONG_TAG = STUDY.but(batch="00000003", framing=("compact", 4), overall_us=4700)
ON_FD = STUDY.but(batch="00000004", framing=("detached", 7, 2_000_000), overall_us=1700)
FASTER_FD = ON_FD.but(batch="00000005", framing=("detached", 7, 4_000_000), overall_us=1600)


@pytest.fixture
def imported(canseal, no_page):
    def run(*batches):
        canseal("import", *write_pair(Path("logs"), *batches), "--out", "run")
        return Path("run")

    return run


def test_each_layout_has_its_own_rows_and_the_table_has_them_all(imported, canseal, read_csv):
    folder = imported(STUDY, SEALED, LONG_TAG, ON_FD, FASTER_FD)
    columns = ("layout", "tag_bytes", "data_bitrate", "frames", "overall_mean_us")
    assert [tuple(map(row.get, columns)) for row in read_csv(folder / "summary.csv")] == [
        ("compact", "3", "0", "3", "2520.5000"),
        ("detached", "7", "0", "3", "1520.0000"),
        ("compact", "4", "0", "3", "4720.0000"),
        ("detached", "7", "2000000", "3", "1720.0000"),
        ("detached", "7", "4000000", "3", "1620.0000"),
    ]
    lines = canseal("report", folder, "--markdown", "layouts").stdout.splitlines()
    cells = (line.strip("| ").split(" | ") for line in lines if line.startswith("| ascon"))
    assert [(each[1], each[-1]) for each in cells] == [
        ("compact, 3-byte tag", "2,520.5"),
        ("compact, 4-byte tag", "4,720.0"),
        ("detached", "1,520.0"),
        ("detached, CAN FD at 2 Mbit/s", "1,720.0"),
        ("detached, CAN FD at 4 Mbit/s", "1,620.0"),
    ]


@pytest.mark.parametrize("table", ["paper", "peers"])
def test_only_the_studys_frame_is_compared_with_others_figures(imported, canseal, table):
    study, *others = (each.but(cipher="ascon-128") for each in (STUDY, SEALED, LONG_TAG))
    two_frames = study.but(batch="00000006", payload="00" * 8)
    with pytest.raises(CanSealError, match="no table's name starts with"):
        canseal("report", imported(*others, two_frames), "--markdown", table)
    canseal("import", *write_pair(Path("both"), *others, two_frames, study), "--out", "both-run")
    assert canseal("report", "both-run", "--markdown", table).stdout.count("| ascon-128 |") == 1


def test_overlapping_calls_leave_a_transmit_time_below_zero_that_reads_back(imported):
    frames = directory.load(imported(SEALED)).frames
    assert [float(each.transmit_us) for each in frames] == [-593.1875, -586.1875, -579.1875]


def test_the_page_draws_a_detached_message_undivided(canseal):
    canseal("import", *write_pair(Path("logs"), SEALED), "--out", "run")
    (chart,) = Path("run/report-files").glob("latency-*.svg")
    assert "Overall" in chart.read_text()
    assert "Transmit" not in chart.read_text()
    assert "may be below zero" in Path("run/report.html").read_text()


def test_boards_in_different_layouts_are_not_joined(join):
    results = join(boot(SEALED.sender()), boot(SEALED.but(framing=()).receiver()))
    assert not results.frames
    assert "disagree on layout (detached and compact)" in " ".join(results.notices)


def test_an_unknown_layout_is_never_taken_for_the_studys(join):
    batch = STUDY.but(framing=("later", 3))
    results = join(boot(batch.sender()), boot(batch.receiver()))
    assert not results.frames
    assert "layout is 'later'" in results.notices[0]
