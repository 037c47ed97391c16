"""With --network, `canseal decode` advises in the terms of the file."""

import pytest

from support import tool
from support.traffic import EPOCH, SecOcSender, Sender, write_key, write_network
from support.whole_model import WholeSender

STREAM = {"name": "Motor", "id": 0x123, "length": 8, "sender": "board", "receivers": ["pc"]}


@pytest.mark.parametrize(
    ("sender", "fields", "advice"),
    [
        (WholeSender(), {"seal_id": 0x125}, "set seal_id = 0x124, length = 8 in the network file"),
        (WholeSender(mode="auth"), {"seal_id": 0x124}, 'set mode = "auth", length = 8 in the'),
        (Sender(), {"seal_id": 0x124}, "length = 4 in the network file, and remove seal_id"),
        (Sender(), {}, "(`mode`, `length` in the network file)"),
        (Sender(extended=True, channel=5), {}, "see `extended` in the network file"),
        (
            SecOcSender(profile="secoc-3", data_id=0x123),
            {"profile": "secoc-1", "data_id": 0x123, "length": 4},
            'under profile = "secoc-3", data_id = 0x123 in the network file',
        ),
    ],
)
def test_a_diagnosis_names_fields_and_no_option(decode, tmp_path, sender, fields, advice):
    top = {"cipher": "aes-128-cmac"} if "profile" in fields else {}
    network = write_network(tmp_path / "bus.toml", STREAM | fields, **top)
    frames = [*sender.sync(EPOCH), *sender.message(EPOCH), *sender.message(EPOCH + 1)]
    cause = tool.cause_of(decode(frames, stream=("--network", network)))
    assert advice in cause
    assert "--" not in cause


@pytest.mark.parametrize(
    ("sealed_with", "is_named"), [(bytes(range(1, 17)), True), (bytes(16), False)]
)
def test_a_stream_that_still_has_another_of_the_key_files(decode, tmp_path, sealed_with, is_named):
    write_key(tmp_path / "old.key", key=bytes(range(1, 17)))
    other = STREAM | {"name": "Other", "id": 0x200, "key_file": "old.key"}
    network = write_network(tmp_path / "bus.toml", STREAM | {"length": 4}, other)
    sender = Sender(key=sealed_with)
    result = decode([*sender.sync(EPOCH), *sender.message(EPOCH)], stream=("--network", network))
    assert "ok" not in result.column("status")
    assert ("old.key, so its sender ran a header from before" in tool.cause_of(result)) == is_named


def test_the_refusal_names_just_the_options_that_do_not_go_with_it(decode, tmp_path):
    stream = ("--network", write_network(tmp_path / "bus.toml", STREAM), "--id", "0x123")
    result = decode(["123#00"], "--seal-id", "0x124", "--length", 8, stream=stream)
    assert tool.cause_of(result).endswith("with --network leave out --seal-id, --length")
