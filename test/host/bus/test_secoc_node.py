"""SecOC's profiles in the host's node, and the rules for the streams of one key."""

import pytest

from canseal.engine import node
from canseal.errors import SettingError
from canseal.model.ciphers import catalogue
from canseal.model.key_use import check_node_streams
from canseal.model.secoc import SecOc
from canseal.model.spec import Key, Spec
from support import secoc_model
from support.frame_model import TEST_KEY
from support.traffic import CMAC, EPOCH

KEY = Key(catalogue()[CMAC], TEST_KEY)


def stream(secoc, length, can_id=0x123, fd=False):
    return Spec(can_id, length=length, mode="auth", secoc=secoc, fd=fd)


@pytest.mark.parametrize(
    "spec",
    [
        stream(SecOc.of_profile("secoc-2", 7, accept_replays=True), 5),
        stream(SecOc.of_profile("secoc-3", 7), 4),
        stream(SecOc(7), 4, fd=True),
        stream(SecOc(7, 64, 64, 128), 40, fd=True),
        stream(SecOc(7, 50, 13, 65), 17, fd=True),
    ],
)
def test_nodes_exchange_the_models_frames(spec):
    stores = [node.new_store(KEY, number, streams=[spec]) for number in (1, 2)]
    sender = node.Node(KEY.cipher, stores[0], [spec], [])
    listener = node.Node(KEY.cipher, stores[1], [], [spec], listen_only=True)
    payload = bytes(range(spec.length))
    sender.send(spec, payload)
    *control, frame = sender.take_frames()
    assert bool(control) == spec.secoc.has_freshness
    first = int.from_bytes(control[0].data[:6]) if control else 0
    assert first % EPOCH == 0
    assert frame.data == secoc_model.seal(TEST_KEY, 7, payload, first, spec.secoc.bits)
    assert (frame.fd, ((frame.can_id, len(frame.data)),)) == (spec.fd, spec.wire)
    for each in (*control, frame):
        listener.take_in(each, len(each.data))
    assert listener.receive(spec) == payload
    listener.take_in(frame, len(frame.data))
    assert (listener.receive(spec) == payload) == spec.secoc.accept_replays


def test_streams_that_a_node_cannot_run_safely_are_refused():
    one_block, other = stream(SecOc(0x2103), 6, fd=True), stream(SecOc(1), 4, can_id=0x321)
    for specs, cause in (
        ([one_block, other], "a frame of 0x123 could pass for a sync of 0x321"),
        ([other, one_block], "a frame of 0x123 could pass for a sync of 0x321"),
        ([stream(SecOc(1, 64, 3), 4)], "at least 4 bits of freshness in each frame"),
    ):
        with pytest.raises(SettingError, match=cause):
            check_node_streams(KEY.cipher, specs)
    assert check_node_streams(KEY.cipher, [stream(SecOc(0x2103), 7, fd=True), other])
