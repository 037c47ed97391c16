import csv
import io
import re
import zipfile
from pathlib import Path

import pytest

from canseal.errors import CanSealError
from canseal.study.results.frames_reader import read_frames
from canseal.study.results.model import Skipped
from canseal.study.results.statistics import summarise
from canseal.study.results.tables import frames_table, summary_table
from support.logs import Batch, amend, boot

BATCH = Batch(runs=4)


@pytest.fixture
def results(join):
    """Three verified frames and a lost one."""
    sender = amend(BATCH.sender(), 5, result="no-signal", overall_us=None, encrypt_us="9000.0000")
    skipped = Skipped("hardware", "uno", "none", "aead", "standard", 1_000_000, "off", "too fast")
    return join(boot(sender), boot(BATCH.receiver()[:-1]), skipped=[skipped])


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def reread(content):
    path = Path("frames.csv")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_frames(path)


def test_frames_have_the_agreed_columns_and_exact_times(results):
    lines = frames_table(results).splitlines()
    assert lines[0] == (
        "source,board,f_cpu,cipher,mode,id_type,bitrate,precompute,run,can_id,counter,data,ok,"
        "prepare_us,encrypt_us,transmit_us,decrypt_us,overall_us,"
        "batch,status,receiver_board,payload_bytes,format_version,driver,implementation,"
        "layout,tag_bytes,data_bitrate"
    )
    ours = "canseal,canseal,compact,3,0"
    start = "hardware,uno,16000000,ascon-aead128,aead,standard,500000,off"
    assert lines[1] == (
        f"{start},1,0x123,257,A1B2C3D4E5F60701,1,"
        f"0.0000,1001.0625,407.3125,1102.1250,2510.5000,5C01A9E2,ok,uno,4,1,{ours}"
    )
    assert lines[4] == (
        f"{start},4,0x123,260,,0,0.0000,9000.0000,,,,5C01A9E2,no-signal,uno,4,1,{ours}"
    )


def test_the_summary_has_six_statistics_of_five_timings_over_verified_frames(results):
    run, skipped = rows(summary_table(results))
    assert (run["frames"], run["verified"], run["format_version"]) == ("4", "3", "1")
    for timing, mean, step in [
        ("overall", 2520.5, 10),
        ("encrypt", 1002.0625, 1),
        ("decrypt", 1104.125, 2),
        ("crypto", 2106.1875, 3),
        ("transmit", 414.3125, 7),
    ]:
        names = ("mean_us", "min_us", "max_us", "range_us", "stdev_us", "cv_percent")
        assert [float(run[f"{timing}_{name}"]) for name in names] == pytest.approx(
            [mean, mean - step, mean + step, 2 * step, step, 100 * step / mean], abs=1e-4
        )
    assert (skipped["bitrate"], skipped["skipped_reason"]) == ("1000000", "too fast")
    assert (skipped["frames"], skipped["overall_mean_us"]) == ("0", "")


def test_undefined_statistics_are_empty(join):
    one = Batch(runs=1)
    instant = Batch(batch="00000002", cipher="none")
    sender = [(kind, fields | {"encrypt_us": 0}) for kind, fields in instant.sender()]
    results = join(boot(one.sender(), sender), boot(one.receiver(), instant.receiver()))
    single, zero = rows(summary_table(results))
    assert (single["overall_stdev_us"], single["overall_cv_percent"]) == ("", "")
    assert (zero["encrypt_stdev_us"], zero["encrypt_cv_percent"]) == ("0.0000", "")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-cmd", "@SUM(A1,A2)"])
def test_a_name_is_never_a_formula_and_reads_back(join, name):
    batch = Batch(cipher=name, overall_us=2000)
    results = join(boot(batch.sender()), boot(batch.receiver()))
    text = frames_table(results)
    assert rows(text)[0]["cipher"] == rows(summary_table(results))[0]["cipher"] == f"'{name}"
    assert rows(text)[0]["transmit_us"] == "-93.1875"
    assert reread(text)[0].combination.cipher == name


RESAVED = {
    "unchanged": lambda text: text,
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "title and empty rows": lambda text: f"sep=,\nMy run\n\n{text},,,\n",
    "thousands": lambda text: re.sub(r",(\d)(\d{3}\.\d+)", r',"\1,\2"', text),
    "spaced thousands": lambda text: text.replace("16000000", "16\u202f000\u202f000"),
    "scientific": lambda text: text.replace("16000000", "1.60E+07").replace("A1B2C3D4", "1.2E+"),
    "capitals": lambda text: text.replace("f_cpu", "F CPU").replace(",1,0.0", ",TRUE,0.0"),
    "cr": lambda text: text.replace("\r\n", "\r"),
}


@pytest.mark.parametrize("name", RESAVED)
def test_a_resaved_table_gives_the_same_statistics(results, name):
    assert summarise(reread(RESAVED[name](frames_table(results)))) == summarise(results.frames)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2520.5000", "fast", "line 3: overall_us is 'fast', not a plain number"),
        ("2520.5000", "", "line 3: overall_us is empty"),
        ("2520.5000", "252.05", "line 3: transmit_us is 414.3125, but overall_us"),
        ("1002.0625", "1002,0625", "line 3: more cells than the header"),
        ("hardware", "real", "line 2: source is 'real', not sim or hardware"),
        ("0701,1,", "0701,2,", "line 2: ok is '2', not 1 or 0"),
        ("uno,4,1", "uno,4,2", "line 2: format_version 2 is newer"),
        ("encrypt_us", "seal", "line 1: no column named encrypt_us"),
        ("batch", "ok", "line 1: two columns are named ok"),
    ],
)
def test_a_bad_table_is_refused_with_line_and_cause(results, old, new, message):
    with pytest.raises(CanSealError, match=message):
        reread(frames_table(results).replace(old, new))


def test_a_mark_that_could_be_decimal_or_thousands_is_not_guessed(results):
    text = re.sub(r"\b(\d)(\d{3})\.\d+", r"\1.\2", frames_table(results))
    with pytest.raises(CanSealError, match=r"line 2: encrypt_us is '1\.001'"):
        reread(re.sub(r"\.\d{4}", "", text))


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04", bytes(range(256)), b"x" * 200_000], ids=len
)
def test_another_kind_of_file_is_refused(content):
    with pytest.raises(CanSealError, match=r"frames\.csv"):
        reread(content)


def test_a_workbook_is_called_one():
    with zipfile.ZipFile("frames.csv", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(CanSealError, match="is a workbook; save it as CSV"):
        read_frames(Path("frames.csv"))
