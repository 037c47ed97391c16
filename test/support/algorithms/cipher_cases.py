"""The inputs for a cipher, and what it must make of them."""

import hashlib
import random
import re
import zlib
from dataclasses import replace

from canseal.model.ciphers import Use
from support import frame_model
from support.algorithms import host
from support.algorithms.common_cases import Cases, with_option
from support.algorithms.jobs import Message, Option, Outcome
from support.tool import ROOT

LONGEST = 275  # more than a byte can count
SHAPES = {"frame": (6, 4, 3), "auth": (10, 0, 3), "16": (0, 16, None), "128": (0, 128, None)}


class CipherCases(Cases):
    QUICK_FRAME_CYCLES = 60_000
    INTERRUPTS_PER_JOB = 10
    STACK_STEPS = ("setKey", "prepare", "decrypt", "encrypt", "bodyAndTag", "all")
    STACK_SHAPES = 4

    def message(self, source, associated: int, payload: int, tag: int | None) -> Message:
        sizes = (self.facts.key_bytes, self.facts.nonce_bytes, associated, payload)
        return Message(*map(source, sizes), tag or self.facts.tag_bytes)

    def random_messages(self, seed: str, count: int) -> list[Message]:
        """With 66, every length to 65 on both inputs and every tag length. Then a long one."""
        chance = random.Random(seed)
        tags = chance.sample(range(1, self.facts.tag_bytes + 1), self.facts.tag_bytes)
        edges = [0, 4, 16, 1, 32, 8, 17, 15, 33, 64]
        payloads = edges + chance.sample(sorted(set(range(66)) - set(edges)), 66 - len(edges))
        associated = chance.sample(edges, len(edges)) + payloads[: len(edges) - 1 : -1]
        shapes = [(associated[i % 66], payloads[i % 66], tags[i % len(tags)]) for i in range(count)]
        shapes.append((256, LONGEST, None) if seed == "uno" else (LONGEST, 256, None))
        choices = [Option.NONE, Option.IN_PLACE]
        choices += [option | Option.FROM_STREAM_CACHE for option in choices]
        return [
            replace(self.message(chance.randbytes, *shape), options=choices[index % 4])
            for index, shape in enumerate(shapes)
        ]

    def published(self):
        jobs = {}
        for record in self.algorithm.published:
            key, nonce, associated, payload, sealed, tag = (
                bytes.fromhex(record[name]) for name in ("key", "nonce", "ad", "pt", "ct", "tag")
            )
            job = Message(key, nonce, associated, payload, len(tag))
            jobs[job] = Outcome(sealed, tag, payload, tag)
        return jobs

    def known_answer_inputs(self):
        """The 1,089 records of a file in NIST's format."""

        def counting(field: str, length: int) -> bytes:
            first = self.algorithm.counting_from.get(field, 0)
            return bytes(range(first, first + length))

        facts = self.facts
        key, nonce = counting("key", facts.key_bytes), counting("nonce", facts.nonce_bytes)
        return [
            Message(key, nonce, counting("ad", ad), counting("pt", payload), facts.tag_bytes)
            for payload in range(33)
            for ad in range(33)
        ]

    def digest(self, jobs, outcomes):
        """That of the file itself. Each record must also decrypt."""
        file = hashlib.sha256()
        for count, (job, got) in enumerate(zip(jobs, outcomes, strict=True), 1):
            assert got == Outcome(got.sealed, got.tag, job.payload, got.tag), str(job)
            record = {"Key": job.key, "Nonce": job.nonce, "PT": job.payload, "AD": job.associated}
            record["CT"] = got.sealed + got.tag
            lines = (f"{name} = {value.hex().upper()}\n" for name, value in record.items())
            file.update(f"Count = {count}\n{''.join(lines)}\n".encode())
        return file.hexdigest()

    def assert_the_selftest_expects_known_answers(self):
        header = (ROOT / "sketches/selftest/known_answers.h").read_text()
        counts = re.search(r"kKnownRecords\[\w+\] = \{(.*)\}", header)[1].split(",")
        inputs = self.known_answer_inputs()
        records = host.run(self.algorithm, [inputs[int(count) - 1] for count in counts])
        checksums = ", ".join(f"0x{zlib.crc32(each.sealed + each.tag):08X}" for each in records)
        step = self.algorithm.counting_from.get("nonce", 0)
        line = f'{{"{self.algorithm}", {step}, {{{checksums}}}}},'
        assert line in map(str.strip, header.splitlines()), f"known_answers.h needs: {line}"

    def _known_answer_spread(self, board: str) -> list[Message]:
        records = self.known_answer_inputs()
        others = random.Random(board).sample(records[1:-1], self.affordable(24, 1))
        return [records[0 if board == "uno" else -1], *others]

    def on_board(self, board):
        messages = self.random_messages(board, self.affordable(66, 3))
        return self._known_answer_spread(board) + with_option(Option.INTERRUPTED, messages)

    def on_quick_core(self):
        return self.random_messages("quick", self.affordable(66, 3))

    def on_slow_core(self):
        return self._known_answer_spread("uno") + self.random_messages("every", 4)[:4]

    def portable(self):
        chance = random.Random("portable")
        shapes = [(19, 35, None), (6, 4, 3), (10, 0, 3), (0, 260, None)][: self.affordable(4, 1)]
        return with_option(Option.PORTABLE, [self.message(chance.randbytes, *s) for s in shapes])

    def timed(self):
        nonce = bytes(range(self.facts.nonce_bytes))  # which is public
        return {
            name: [replace(self.message(s, *SHAPES[name]), nonce=nonce) for s in self.secrets()]
            for name in ["frame", "16", *self.algorithm.raw_key_cycles]
        }

    def streams(self):
        streams = {
            "aead": [(4, 0x1ABCDE12, True, False), (3, 0x123, False, True)],
            "noad": [(1, 0x7FF, False, True)],
            "auth": [(4, 0x1ABCDE12, True, True), (2, 0x001, False, False)],
        }
        modes = ["auth"] if self.facts.use is Use.AUTH_MODE_ONLY else streams
        return [(mode, *each) for mode in modes for each in streams[mode][: self.affordable(8, 1)]]

    def frame_data(self, job):
        def encrypt(key, nonce, associated, payload):
            padded = nonce[:12].ljust(self.facts.nonce_bytes, b"\0")
            [outcome] = host.run(self.algorithm, [Message(key, padded, associated, payload, 3)])
            return outcome.sealed + outcome.tag

        stream = (job.can_id, job.extended, job.mode, job.counter)
        return frame_model.seal(job.key, *stream, job.payload, encrypt)

    def cycle_figures(self, outcomes):
        shapes = self.timed()

        def cycles(shape, *early):
            steps = outcomes[shapes[shape][0]].cycles
            return sum(steps[name] for name in early) + max(steps["encrypt"], steps["decrypt"])

        figures = {
            "frame_cycles": (cycles("frame", "start", "absorb"), self.algorithm.frame_cycles),
            "last_step_cycles": (cycles("frame"), self.algorithm.last_step_cycles),
        }
        for size, budget in self.algorithm.raw_key_cycles.items():
            figures[f"raw_key_cycles.{size}"] = (cycles(size, "setKey", "start", "absorb"), budget)
        return figures
