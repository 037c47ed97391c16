from pathlib import Path

import pytest

COLUMNS = (
    "source,board,f_cpu,cipher,mode,id_type,bitrate,precompute,run,can_id,counter,data,ok,"
    "prepare_us,encrypt_us,transmit_us,decrypt_us,overall_us"
)


@pytest.fixture
def own_results(tmp_path):
    """Nano Everys that seal in 1 ms and open in 2, beside rows that must not count."""
    rows = [("hardware", "off", 1000, 2000), ("hardware", "on", 10, 20), ("sim", "off", 30, 40)]
    lines = [
        f"{source},nano-every,16000000,ascon-aead128,aead,standard,500000,{precompute},1,0x123,1,"
        f"0011223344556677,1,0,{seal},300,{opening},{seal + 300 + opening}"
        for source, precompute, seal, opening in rows
    ]
    (tmp_path / "frames.csv").write_text("\n".join([COLUMNS, *lines, ""]))
    return ("--board", "nano-every", "--results", tmp_path)


@pytest.fixture
def cart(tmp_path):
    """A copy of cart.dbc in which each key of `edits` has become its value."""

    def copy(edits=None):
        source = Path(__file__).with_name("cart.dbc").read_text(encoding="utf-8")
        for before, after in (edits or {}).items():
            assert before in source
            source = source.replace(before, after)
        (tmp_path / "My Cart.DBC").write_bytes(source.encode())
        return tmp_path / "My Cart.DBC"

    return copy
