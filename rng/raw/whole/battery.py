"""The tests over every word."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array, Counts
from rng.battery import Flaw, Piece, Tally
from rng.raw.parts import spread_flaw
from rng.raw.pooling import add, worst
from rng.raw.whole import frequencies, scoring, succession, swings
from rng.raw.whole.diagnosis import SIGNS, diagnose
from rng.raw.whole.frequencies import PARTS
from rng.raw.words import Words
from rng.stats.result import Result, too_few
from rng.stats.spread import judge_spread

SPREAD = "word-spread"
_SIGNS = SIGNS | {"byte-frequency": "Some values of a byte are too common or too rare"}


@dataclass(frozen=True)
class EveryWord:
    words: Words

    @property
    def _unit(self) -> int:
        """Gaps and weights take words narrower than a byte as a stream of bytes."""
        return max(8, self.words.bits)

    @property
    def _edges(self) -> list[int]:
        """The first word of each part, and the end."""
        return [part * self.words.count // PARTS for part in range(PARTS + 1)]

    def _shortfalls(self) -> dict[str, Result | None]:
        have, bits, unit = self.words.total_bits, self.words.bits, self._unit
        needs = {
            "bit-frequency": frequencies.LEAST_FOR_BITS * bits,
            "byte-frequency": frequencies.LEAST_FOR_BYTES * unit,
            "byte-pairs": frequencies.LEAST_FOR_PAIRS * 8,
            "too-even": frequencies.LEAST_FOR_BYTES * unit,
            "word-gaps": succession.LEAST_FOR_GAPS * unit,
            "hamming-weights": succession.LEAST_FOR_WEIGHTS * unit,
            "word-drift": frequencies.LEAST_FOR_DRIFT * bits,
            SPREAD: 2 * frequencies.PART_FOR_PAIRS * 8,
            swings.TEST: swings.LEAST_BLOCKS * swings.BLOCK_BYTES // self.words.size * bits,
        }
        return {
            test: too_few(test, have, need, "bits") if have < need else None
            for test, need in needs.items()
        }

    def planned(self) -> dict[str, str | None]:
        return {test: short.reason if short else None for test, short in self._shortfalls().items()}

    def coverage(self) -> str:
        return f"The tests over every word read all {self.words.count:,} words."

    def pieces(self) -> Iterator[Piece]:
        # A multiple of eight words, so that only the last piece can end inside a byte.
        step = self.words.most_bits_held // self.words.bits
        for start in range(0, self.words.count, step):
            yield Piece(start, min(step, self.words.count - start))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        bits = self.words.bits
        tally: Tally = {"ones": np.zeros((PARTS, bits), np.int64)}
        edges = [max(0, edge - piece.start) for edge in self._edges]
        by_part = []
        for part in range(PARTS):
            if len(stretch := rows[edges[part] : edges[part + 1]]):
                by_part.append(frequencies.count_bytes(stretch))
                counts = by_part[-1].sum(axis=0, dtype=np.int64)
                tally["ones"][part] = frequencies.ones_by_bit(counts, bits)
                add(tally, {"bytes": counts})
        stream = self.words.stream(rows)[: len(rows) * bits // 8]
        if len(stream):
            units = rows if bits == self._unit else stream
            pairs = frequencies.count_pairs(stream)
            gaps = succession.count_gaps(units, self._unit)
            weights = succession.count_weights(units, self._unit)
            tally["pairs"] = pairs.sum(axis=0, dtype=np.uint32)
            tally["ends"] = stream[[0, -1]]
            tally["gaps"] = gaps.sum(axis=0)
            tally["weights"] = weights.sum(axis=0, dtype=np.int64)
            if not self._shortfalls()[SPREAD]:
                tally |= {
                    "byte-frequency spread": scoring.bytes_spread(np.vstack(by_part), bits),
                    "byte-pairs spread": scoring.pairs_spread(pairs, tally["pairs"]),
                    "word-gaps spread": scoring.gaps_spread(gaps),
                    "hamming-weights spread": scoring.weights_spread(weights, self._unit),
                }
        return tally | swings.tally_swings(self.words, piece.start, rows)

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        add(total, {name: tally[name] for name in tally if name not in ("ends", swings.PEAKS)})
        peaks = tally[swings.PEAKS]
        total[swings.PEAKS] = swings.further_peaks(
            self.words, total.get(swings.PEAKS, peaks), peaks
        )
        if "ends" in tally:
            first, last = tally["ends"]
            if "ends" in total:
                total["pairs"][first, total["ends"][1]] += 1
                first = total["ends"][0]
            total["ends"] = np.array([first, last])
        return total

    def pairs(self, total: Tally) -> Counts:
        """By second byte and first, with the stream read as a circle."""
        pairs = total["pairs"].copy()
        pairs[tuple(total["ends"])] += 1
        return pairs

    def _tables(self, total: Tally) -> dict[str, Counts]:
        return frequencies.byte_tables(total["bytes"], self.words.bits, self.pairs(total))

    def _judge(self, test: str, total: Tally) -> list[Result]:
        match test:
            case "bit-frequency":
                return frequencies.bit_frequency(total["ones"].sum(axis=0), self.words.count)
            case "byte-frequency":
                return frequencies.byte_frequency(self._tables(total))
            case "byte-pairs":
                return [frequencies.byte_pairs(self.pairs(total))]
            case "too-even":
                results = frequencies.too_even_bytes(self._tables(total))
                if not self._shortfalls()["byte-pairs"]:
                    results.append(frequencies.too_even_pairs(self.pairs(total)))
                return results
            case "word-gaps":
                return succession.gaps(total["gaps"])
            case "hamming-weights":
                return succession.hamming_weights(total["weights"], self._unit)
            case "word-spread":
                return [judge_spread(total[f"{each} spread"]).result(test, each) for each in _SIGNS]
            case "word-swings":
                return swings.swings(self.words, total)
            case _:
                return frequencies.drift(total["ones"], np.diff(self._edges))

    def results(self, total: Tally) -> list[Result]:
        results = []
        for test, short in self._shortfalls().items():
            results += [short] if short else self._judge(test, total)
        return results

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        # A steady defect moves every part too, and the pooled tests describe it better.
        if pooled := [result for result in rejected if result.id not in (SPREAD, swings.TEST)]:
            return diagnose(pooled, total["ones"], np.diff(self._edges), self._tables(total))
        first = worst(rejected)
        if first.id == swings.TEST:
            return [swings.swing_flaw(self.words, total, first)]
        test = first.about or ""
        return [spread_flaw(judge_spread(total[f"{test} spread"]), test, _SIGNS[test])]
