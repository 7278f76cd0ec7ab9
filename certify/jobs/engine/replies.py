"""Reads an engine's replies, and says what is wrong with the first that cannot be used."""

import json
import re
import time
from contextlib import suppress
from decimal import Decimal

import numpy as np

from certify.inputs.arrow import arrow_json, pa, pc
from certify.jobs.money import Money
from certify.programs.running import LONGEST_LINE, RunningProgram
from rng.arrays import Array

_AMOUNT = re.compile(r"-?(\d{1,40}(\.\d{0,400})?|\.\d{1,400})([eE][-+]?\d{1,3})?", re.ASCII)
_LARGEST, _MOST_SHOWN = 1 << 61, 400
_WAIT_AT_END = 0.5
"""In seconds: how long we wait after the last reply, for more output or an exit code."""


class ReplyError(Exception):
    """It is about the first round that has no good reply. Its text follows "The engine"."""

    def __init__(self, words: str, reply: bytes = b"") -> None:
        super().__init__(words)
        text = reply[:_MOST_SHOWN].decode(errors="replace").rstrip()
        self.reply = f"{text}..." if len(reply) > _MOST_SHOWN else text


class Replies:
    """After a ReplyError too, `used` and `payouts` hold the good replies before it."""

    def __init__(self, money: Money, numbers: Array, bets: Array) -> None:
        """`bets` is how many each round has."""
        self._money, self._numbers, self._bets = money, numbers, bets
        self.count = 0
        self.used, self.payouts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]

    def read(self, program: RunningProgram, timeout: float) -> None:
        rest, since = b"", time.monotonic()
        while (more := program.read()) is not None:
            before = self.count
            lines, _, rest = (rest + more).rpartition(b"\n")
            self._take(lines)
            if len(rest) > LONGEST_LINE:
                raise ReplyError(f"wrote a line of over {LONGEST_LINE:,} bytes", rest)
            if self.count > before:
                since = time.monotonic()
            elif self.count == len(self._numbers):
                if time.monotonic() - since > _WAIT_AT_END:
                    break
            elif time.monotonic() - since > timeout:
                with suppress(ReplyError):
                    self._take(rest)
                if self.count < len(self._numbers):
                    raise ReplyError(f"gave no reply within {timeout:g} s", rest)
                rest = b""
        if failure := program.ending(_WAIT_AT_END):
            done = " after this, its last reply" if self.count == len(self._numbers) else ""
            raise ReplyError(failure + done, rest)
        self._take(rest)
        if self.count < len(self._numbers):
            raise ReplyError("closed its output without a reply")

    def _take(self, lines: bytes) -> None:
        if lines and not self._taken_at_once(lines):
            for line in filter(bytes.strip, lines.split(b"\n")):
                self._take_one(line)

    def _taken_at_once(self, lines: bytes) -> bool:
        """Takes all the lines if all are good. Otherwise it takes none, and gives False."""
        breaks = np.flatnonzero(np.frombuffer(b"\n%b\n" % lines, np.uint8) == ord("\n"))
        count = len(breaks) - 1
        if (b"\n" + lines).count(b"\n{") != count or np.diff(breaks).max() > LONGEST_LINE:
            return False
        keys = {"round": pa.int64(), "used": pa.int64(), "payouts": pa.list_(pa.string())}
        try:
            table = arrow_json.read_json(
                pa.BufferReader(lines),
                arrow_json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
                arrow_json.ParseOptions(pa.schema(keys), unexpected_field_behavior="ignore"),
            )
            numbers, used, payouts = (column.combine_chunks() for column in table.columns)
            texts = payouts.flatten()
            if not pc.all(pc.match_substring_regex(texts, r"^\d{1,12}(\.\d{1,6})?$")).as_py():
                return False
            amounts = texts.cast(pa.decimal128(18, self._money.decimals))
        except pa.ArrowException:
            return False
        own = slice(self.count, self.count + count)
        if (
            any(column.null_count for column in (numbers, used, payouts, amounts))
            or len(table) != count
            or not np.array_equal(numbers, self._numbers[own])
            or not np.array_equal(pc.list_value_length(payouts), self._bets[own])
        ):
            return False
        self.used.append(used.to_numpy())
        self.payouts.append(amounts.view(pa.decimal128(18, 0)).cast(pa.int64()).to_numpy())
        self.count += count
        return True

    def _take_one(self, line: bytes) -> None:
        if self.count == len(self._numbers):
            raise ReplyError("wrote more after this, its last reply", line)
        if len(line) > LONGEST_LINE:
            raise ReplyError(f"wrote a line of over {LONGEST_LINE:,} bytes", line)
        try:
            reply = json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise ReplyError("wrote a line that is not a JSON object", line)
        for key, kind in (("round", int), ("used", int), ("payouts", list)):
            if type(reply.get(key)) is not kind or (kind is int and abs(reply[key]) > _LARGEST):
                wanted = "a list" if kind is list else "a whole number"
                raise ReplyError(f'gave a reply without "{key}" as {wanted}', line)
        if reply["round"] != self._numbers[self.count]:
            raise ReplyError(f"replied out of order, for round {reply['round']}", line)
        if len(payouts := reply["payouts"]) != (bets := self._bets[self.count]):
            raise ReplyError(f"gave a list of {len(payouts)} for the payouts, and not {bets}", line)
        if not all(isinstance(each, str) and _AMOUNT.fullmatch(each) for each in payouts):
            raise ReplyError('gave a payout that is not money as text, such as "39.00"', line)
        amounts = (round(Decimal(each) * self._money.one) for each in payouts)
        self.payouts.append(np.array([max(-_LARGEST, min(e, _LARGEST)) for e in amounts], np.int64))
        self.used.append(np.array([reply["used"]]))
        self.count += 1
