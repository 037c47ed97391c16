"""Pairs the sender's and the receiver's line about each frame of a batch."""

from collections import Counter
from collections.abc import Iterator

from canseal.common.text import counted
from canseal.study.logs.events import RECEIVER, SENDER, Node, Received, Sent, Settings
from canseal.study.logs.framing import Framing
from canseal.study.results.batches import Batch
from canseal.study.results.model import Combination, Frame, Incomplete, Results
from canseal.study.results.passages import Half

NO_SENDER_LINE = "the sender's line is missing or damaged"
NO_RECEIVER_LINE = "the receiver's line is missing or damaged"
NO_BATCH_LINE = "the batch line is missing or damaged, and no other can stand in for it"
REPEATED_BATCH = "two different batches share this id; import their logs separately"


def join(batch: Batch) -> Results:
    frames, incomplete = [], []
    sent, received = batch.sender.halves_by_run(), batch.receiver.halves_by_run()
    runs = sorted(sent.keys() | received.keys())
    if batch.settings:
        # A stray frame can claim a run that the batch never had.
        runs = [run for run in runs if run <= batch.settings.runs or run in sent]
    settings, sender, payload = batch.settings, batch.sender.node, _payload(batch)
    repeated = settings and any(side.contradicts_itself() for side in batch.sides.values())
    for run in runs:
        sent_halves, received_halves = sent.get(run, []), received.get(run, [])
        outcome = next((half.event for half in sent_halves if isinstance(half.event, Sent)), None)
        reception = _best_reception(received_halves, payload)
        if repeated:
            reason = REPEATED_BATCH
        elif not outcome:
            reason = NO_SENDER_LINE
        elif not settings or not sender or payload is None:
            reason = NO_BATCH_LINE if reception else NO_RECEIVER_LINE
        elif outcome.result == "ok" and _lacks_reception(batch, run, reception, payload):
            reason = NO_RECEIVER_LINE
        else:
            combination = _combination(settings, sender, batch.receiver.node, payload)
            frames.append(_frame(combination, settings, outcome, reception, payload))
            continue
        incomplete += [_incomplete(half, reason) for half in sent_halves + received_halves]
    notices = _notices(batch, len(runs), bool(frames), incomplete)
    return Results(frames, incomplete, notices=[f"batch {batch.batch_id}: {n}" for n in notices])


def _payload(batch: Batch) -> str | None:
    if batch.sender.has_start:
        return batch.sender.payload
    # Only the sender's batch line names the payload, but a tag that passes vouches for it too.
    payloads = batch.receiver.verified_payloads()
    if batch.settings and batch.settings.cipher != "none" and len(payloads) == 1:
        return payloads.pop()
    return None


def _best_reception(halves: list[Half], payload: str | None) -> Received | None:
    """Duplicates and stray frames add lines to a run: the first that verified counts."""
    lines = (half.event for half in halves if isinstance(half.event, Received))
    return min(lines, key=lambda line: (line.status != "ok", line.payload != payload), default=None)


def _lacks_reception(batch: Batch, run: int, reception: Received | None, payload: str) -> bool:
    # Beside a lost line, a failure may be a stray frame's, and the lost line the real one.
    return not reception or (reception.payload != payload and batch.receiver.may_have_lost(run))


def _combination(
    settings: Settings, sender: Node, receiver: Node | None, payload: str
) -> Combination:
    return Combination(
        source="sim" if receiver and receiver.source == "sim" else sender.source,
        board=sender.board,
        f_cpu=sender.f_cpu,
        cipher=settings.cipher,
        mode=settings.mode,
        id_type=settings.id_type,
        bitrate=settings.bitrate,
        precompute=settings.precompute,
        receiver_board=receiver.board if receiver else "",
        payload_bytes=len(payload) // 2,
        driver=_both(sender.driver, (receiver or sender).driver),
        implementation=_both(sender.implementation, (receiver or sender).implementation),
        **vars(Framing.of(settings)),
    )


def _both(senders: str, receivers: str) -> str:
    return senders if senders == receivers else f"{senders}/{receivers}"


def _frame(
    combination: Combination,
    settings: Settings,
    sent: Sent,
    received: Received | None,
    payload: str,
) -> Frame:
    status = sent.result
    if received and status in ("ok", "rejected"):
        if received.status != "ok":
            status = received.status
        elif received.payload != payload:
            status = "wrong-payload"
    return Frame(
        combination=combination,
        ok=status == "ok",
        status=status,
        prepare_us=sent.prepare_us,
        encrypt_us=sent.encrypt_us,
        decrypt_us=received.decrypt_us if received else None,
        overall_us=sent.overall_us,
        batch=sent.batch,
        run=sent.run,
        can_id=settings.can_id,
        counter=sent.counter,
        data=received.data if received else "",
    )


def _incomplete(half: Half, reason: str) -> Incomplete:
    values = {name: value for name, value in vars(half.event).items() if name != "payload"}
    if sent := isinstance(half.event, Sent):
        values["status"] = values.pop("result")
    role = SENDER if sent else RECEIVER
    return Incomplete(role=role, reason=reason, log=half.log, line=half.line, **values)


def _notices(batch: Batch, runs: int, joined_any: bool, halves: list[Incomplete]) -> Iterator[str]:
    for reason, count in Counter({half.run: half.reason for half in halves}.values()).items():
        yield f"{counted(count, 'frame')} left out, in incomplete.csv: {reason}"
    if batch.settings and runs < batch.settings.runs:
        yield f"the logs hold {runs} of its {counted(batch.settings.runs, 'frame')}"
    for role, side in batch.sides.items():
        if joined_any and side.passages and not side.has_start:
            vouched = ", and the tags vouch for the payload" if role == SENDER else ""
            yield f"the {role}'s batch line is lost; the other board's stands in{vouched}"
