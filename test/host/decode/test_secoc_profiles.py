"""`canseal seal` and `decode` on SecOC's other profiles, CAN FD and Toyota's cars."""

import pytest

from support import secoc_model, tool
from support.frame_model import TEST_KEY
from support.traffic import EPOCH, STREAM, SecOcSender

TOYOTA = (*STREAM, "--profile", "toyota")
PROFILE_2 = (*STREAM, "--profile", "secoc-2", "--data-id", 9)


def frame(payload, freshness, bits, mark="#"):
    return f"123{mark}{secoc_model.seal(TEST_KEY, 9, payload, freshness, bits).hex().upper()}"


def car(trip, reset, *messages):
    return [secoc_model.toyota_frame(TEST_KEY, 0x123, b"Test", trip, reset, n) for n in messages]


def sync(trip, reset, key=TEST_KEY):
    return secoc_model.toyota_sync(key, trip, reset)


def test_profile_3_recovers_from_a_long_loss_through_a_sync(decode):
    sender = SecOcSender(profile="secoc-3")
    frames = [*sender.sync(EPOCH), *sender.message(EPOCH + 15), *sender.message(EPOCH + 32)]
    frames += [*sender.sync(EPOCH + 33), *sender.message(EPOCH + 33)]
    assert decode(frames, stream=sender.options).column("status") == ["ok", "bad-tag", "ok"]


def test_profile_2_needs_consent_and_says_what_it_lacks(run, decode):
    sealed = frame(b"Tests", 0, (0, 0, 24))
    assert "--accept-replays" in tool.cause_of(run("seal", *PROFILE_2, b"Tests".hex()))
    assert "--accept-replays" in tool.cause_of(decode([sealed], stream=PROFILE_2))
    assert run("seal", *PROFILE_2, "--accept-replays", b"Tests".hex()).stdout.split() == [sealed]
    result = decode([sealed, sealed, sealed[:-6] + "000000"], "--accept-replays", stream=PROFILE_2)
    assert result.column("status") == ["ok", "ok", "bad-tag"]
    assert result.column("counter") == [""] * 3
    assert "may be a replay" in result.stderr


def test_can_fd_frames_with_all_of_the_value_and_a_length_to_find(run, decode):
    stream = (*STREAM, "--profile", "secoc-1", "--data-id", 9, "--fd")
    stream += ("--sent-freshness-bits", 64, "--mac-bits", 100)
    frames = [frame(bytes(21), value, (64, 64, 100), "##1") for value in (3, 2**64 - 2, 4)]
    assert run("seal", *stream, "--counter", 3, "00" * 21).stdout.split() == frames[:1]
    result = decode(frames, "--counter", 0, stream=stream)
    assert result.column("status") == ["ok", "ok", "bad-tag"]
    assert result.column("payload")[:2] == ["00" * 21] * 2


def test_a_cars_counters_are_followed_through_its_syncs(decode):
    steps = [
        (car(7, 2, 99), "not-synced"),
        ([sync(7, 2), *car(7, 2, 100, 101, 200)], "ok ok ok"),  # 98 lost
        (car(7, 2, 200, 101), "duplicate rewound"),
        ([sync(7, 3), *car(7, 2, 201), *car(7, 3, 0)], "ok ok"),  # after the next sync
        ([*car(7, 4, 1), sync(7, 4), *car(7, 4, 2)], "ok ok"),  # before its own
        ([sync(7, 900, key=bytes(16)), *car(7, 900, 9)], "bad-tag"),
        ([sync(7, 900), *car(7, 900, 0)], "ok"),
        ([sync(7, 2), *car(7, 2, 202), *car(7, 900, 1)], "rewound ok"),
        ([sync(8, 0), *car(8, 0, 0, 255, 1)], "ok ok rewound"),  # 254 lost
    ]
    result = decode([each for frames, _ in steps for each in frames], stream=TOYOTA)
    assert result.column("status") == " ".join(statuses for _, statuses in steps).split()
    assert {row["payload"] for row in result.rows if row["status"] != "ok"} == {""}
    assert "352 lost, 1 reset, 1 bad sync" in result.stdout


def test_only_a_value_that_a_car_would_take_is_sealed(run):
    seal = ("seal", *TOYOTA, b"Test".hex(), "--counter")
    assert run(*seal, 7 << 30 | 3 << 10 | 1 << 2 | 3).stdout.lower().split() == car(7, 3, 1)
    assert "reset % 4" in tool.cause_of(run(*seal, 7 << 30 | 3 << 10 | 1 << 2))


def test_a_cars_log_without_syncs_follows_from_the_first_value(decode):
    frames = [each for reset in range(3, 12) for each in car(7, reset, 1, 2)]
    result = decode(frames, "--counter", 7 << 30 | 3 << 10, stream=TOYOTA)
    assert result.column("status") == ["ok"] * 18


@pytest.mark.parametrize(
    ("frames", "counter", "advice"),
    [
        (car(7, 3, 1, 2), 0x70000301C, "--profile toyota --data-id 0x123 --counter 0x1c0000c07"),
        ([*car(7, 3, 1), sync(7, 3), *car(7, 3, 2, 3)], None, "--profile toyota --data-id 0x123"),
        (
            SecOcSender(profile="secoc-3", data_id=0x123, freshness_bits=48).messages(5, 2),
            5,
            "--profile secoc-3 --data-id 0x123 --freshness-bits 48 --counter 0x5",
        ),
        (
            [f"123#{secoc_model.seal(TEST_KEY, 0x123, b'Tests', 0, (0, 0, 24)).hex()}"],
            None,
            "--profile secoc-2 --data-id 0x123 --accept-replays --length 5",
        ),
    ],
)
def test_the_profile_that_verifies_is_named(decode, frames, counter, advice):
    wrong = ("--profile", "secoc-1", "--data-id", 0x123, "--freshness-bits", 48)
    first = () if counter is None else ("--counter", counter)
    assert tool.cause_of(decode(frames, *wrong, *first)).endswith(f"some do under {advice}")
    assert decode(frames, *advice.split()).column("status")[-1] == "ok"


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        (car(7, 3, 1), (), "there is no sync on 0x00F"),
        ([sync(7, 3, bytes(16)), *car(7, 3, 1)], (), "nor does any sync on 0x00F: the key is"),
        ([sync(7, 3), *car(7, 3, 1)], ("--data-id", 1), "another key or data identifier"),
        (car(7, 3, 1), ("--mac-bits", 24), "fixed lengths"),
        (car(7, 3, 1), ("--attempts", 2), "leave out --attempts"),
        (car(7, 3, 1), ("--accept-replays",), "only secoc-2"),
    ],
)
def test_the_cause_of_a_cars_failure_is_named(decode, frames, options, cause):
    assert cause in tool.cause_of(decode(frames, *options, stream=TOYOTA))
