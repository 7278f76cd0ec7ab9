"""From a declared file to the data sets in it, each with its null hypothesis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from certify import options
from certify.errors import InputError
from certify.inputs import Data, Hints
from certify.inputs.faults import listed, plain
from certify.inputs.reader import PASSED_OVER, read_sources
from certify.inputs.sources import member_name
from certify.jobs.examine.assembly import BatteryName, draws_sample, raw_sample
from certify.jobs.examine.sample import Sample, View
from certify.jobs.verify import columns, counts, folding, guesses, impossible, narrow_words, periods
from certify.jobs.verify.delivery import Receipt, not_covered, open_declared
from certify.pipeline.declaration import Declaration
from certify.pipeline.progress import Progress
from certify.profiles import Minimum
from certify.scratch.workspace import Workspace
from games.cards import CARD_NAMES, DECK
from reports.data_sets import Delivery, FileFacts, Reading
from rng.battery import Flaw
from rng.outcomes import with_order_detected
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.raw import NistParameters, Words

_STREAMS_OF_BYTES = ("binary", "hex", "base64", "bits")


@dataclass(frozen=True)
class DataSetReader:
    minimum: Minimum
    battery: BatteryName
    nist: NistParameters
    workspace: Workspace
    progress: Progress
    stored: Sequence[Reading] = ()
    """For a replay: what the data sets were called and what came with them, since their files may
    have moved. A job that was accepted once is not asked about again."""
    superseded: Sequence[str] = ()
    """In a retest: the paths of the files that failed. Nobody expects those to be read again."""

    def samples(self, sets: Sequence[Declaration]) -> list[Sample]:
        hints = [declared.hints() for declared in sets]  # all are checked before any is read
        samples: dict[str, Sample] = {}
        by_source: dict[str, list[tuple[str, Data, Hints]]] = {}
        receipt = Receipt()
        opened = open_declared(sets, self.workspace, None if self.stored else receipt)
        old = [f"/{member_name(path)}" for path in self.superseded]
        receipt.left_out = [
            e for e in receipt.left_out if not any(o.endswith(f"/{e}") for o in old)
        ]
        for declared, hint, files in zip(sets, hints, opened, strict=True):
            progress = partial(self.progress, f"Reading {declared.path}")
            progress(0, 0)
            found = read_sources(
                declared.path, files.sources, files.documents, hint, self.workspace, progress
            )
            alone = len(found) == max(1, len(hint.ranges))
            for number, data in enumerate(found):
                stem = declared.name if declared.name and alone else data.name
                stem = f"{stem}: {data.column}" if data.column else stem
                delivery = receipt.delivery(data.name, is_first=not samples)
                if len(samples) < len(self.stored):
                    then = self.stored[len(samples)]
                    stem, delivery, data = then.name, then.delivery, _with_documents(data, then)
                name = next(each for each in _numbered(stem) if each not in samples)
                source = f"{data.checksums['sha256']} {data.name}"
                samples[name] = replace(
                    self._sample(name, data, declared, delivery),
                    source=source,
                    on_workers=data.on_workers,
                )
                if not (hint.ranges and number % len(hint.ranges)):  # columns count as one reading
                    by_source.setdefault(source, []).append((name, data, hint))
        for readings in by_source.values():
            if not self.stored:
                columns.refuse_overlap(readings)
            first = samples[readings[0][0]]
            limits = [*not_covered(first.reading.delivery), *first.not_covered]
            samples[first.name] = replace(first, not_covered=[*limits, *columns.left_out(readings)])
        return list(samples.values())

    def _sample(
        self, name: str, data: Data, declared: Declaration, delivery: Delivery | None
    ) -> Sample:
        reading: dict[str, Any] = {
            "delivery": delivery,
            "file": _file_facts(data, declared.checksums),
            "details": data.description,
            "notes": list(data.notes),
        }
        if delivery and delivery.checksum_lists:
            matches = f"it matches {listed(plain(each) for each in delivery.checksum_lists)}"
            reading["details"] = [*data.description, ("Checksum list", matches)]
        if data.kind == "draws":
            if self.battery != "standard":
                raise InputError(
                    f"{data.name} holds draws, but --battery {self.battery} is for raw bits"
                )
            read = self._draws if data.counts is None else self._counts
            return read(name, data, declared, reading)
        return self._raw(name, data, declared, reading)

    def _raw(self, name: str, data: Data, declared: Declaration, reading: dict[str, Any]) -> Sample:
        if declared.copies or declared.weights:
            raise InputError(f"{data.name} holds raw words. To test it as draws, give a --range.")
        words = Words(data.count, data.bits or 32, data.endian)
        sample = raw_sample(
            name, View(data.rows), words, self.minimum, self.battery, self.nist, **reading
        )
        if data.format in _STREAMS_OF_BYTES and declared.range is None:
            advise = partial(narrow_words.with_layout, rows=sample.rows, words=words)
            sample = replace(sample, advise=advise)
        return replace(sample, line_of=data.line_of)

    def _counts(
        self, name: str, data: Data, declared: Declaration, reading: dict[str, Any]
    ) -> Sample:
        labels, what = labels_of(declared, data.low), None
        if data.values == "cards" and not declared.values:
            labels, what = Labels(names=CARD_NAMES), "52 cards"
        shape = counts.counted_shape(data.name, data.size, declared)
        draws = counts.draws_counted(data.name, data.count, shape)
        design = Design(shape, draws, weights=_record_outcomes(declared, reading))
        return counts.counts_sample(
            name, data.counts or (), design, labels, self.minimum, what, **reading
        )

    def _draws(
        self, name: str, data: Data, declared: Declaration, reading: dict[str, Any]
    ) -> Sample:
        notes, copies = reading["notes"], declared.copies
        labels, what, size, bins = labels_of(declared, data.low), None, data.size, None
        if declared.values:
            notes.append(
                "Where a test speaks of low and high values, the first name is the lowest."
            )
        elif data.values == "cards":
            labels, what = Labels(names=CARD_NAMES), "52 cards"
            if copies is None and data.per_draw > 1 and not declared.with_replacement:
                copies = -(-data.per_draw // DECK)
                notes.append(f"Taken to be dealt from {copies} deck(s). If not, pass --decks.")
        elif data.values == "floats":
            # Printing rounds a float, so only its leading digits are tested for evenness.
            size, what = 256 if data.coarse else min(data.size, 1000), "floats"
            labels = Labels(names=tuple(f"{cell / size:.3f}" for cell in range(size)))
            bins = data.size // size, size
            notes.append(f"Floats are tested in {size} equal bins.")
        ungrouped = data.per_draw == 1 and declared.per_draw is None
        together = _values_per_shoe(data, copies) if copies and ungrouped else 1
        rows = View(data.rows, together, bins)
        try:
            shape = options.shape(size, data.per_draw * together, copies)
        except InputError as error:
            raise InputError(f"{data.name}: {error}") from None
        reading["range_inferred"] = data.range_source == "inferred"
        design = Design(shape, data.count // together, weights=_record_outcomes(declared, reading))
        glance = guesses.glance_at(rows, design)
        if copies != declared.copies:
            guesses.check_decks(data.name, design, glance)
        undeclared = data.range_source == "inferred" and not declared.with_replacement
        if undeclared and guesses.never_repeats(design, glance):
            design = replace(design, shape=replace(shape, copies=1))
            notes.append(
                "No draw holds a value twice, so they are taken to be without replacement."
            )
        if (design := with_order_detected(design, glance)).unordered:
            notes.append(
                "Draws are sorted, so all are treated as unordered, with no test of position."
            )
            notes += periods.note_sorted_stretches(
                data, rows, design, glance, declared, self.workspace
            )
        elif not design.whole_shoe:
            guesses.check_bonus_balls(data.name, design, glance)
            if data.range_source == "inferred" and shape.per_draw > 1 and not self.stored:
                guesses.check_column_ranges(data, design, glance)
            if not self.stored:
                periods.refuse_sorted_stretches(data, rows, design, declared, self.workspace)

        grid = guesses.float_grid(data) if bins else None
        if declared.fold:
            sample = folding.folded_sample(
                name, rows, design, labels, declared, self.minimum, **reading
            )
        else:
            sample = draws_sample(name, rows, design, labels, self.minimum, what, grid, **reading)
            sample = folding.with_advice_to_fold(sample, self.minimum)
        if data.range_source == "inferred":
            sample.shortfalls.append(
                f"{name}: the range {data.low}..{data.low + size - 1} was read off the data, so a "
                "missing value at either end would go unseen. A pass needs --range."
            )

        def line_of(row: int, place: int) -> int | None:
            return (
                data.line_of(row * together + place) if together > 1 else data.line_of(row, place)
            )

        def key_of(row: int) -> str | None:
            return data.key_of(row * together)

        def advise(flaws: list[Flaw]) -> list[Flaw]:
            flaws = folding.impossible_once(flaws) if declared.fold else flaws
            flaws = impossible.with_values(flaws, rows, design, labels, line_of)
            return periods.with_periods(flaws, data, declared.order_by, key_of)

        return replace(
            sample,
            advise=advise,
            from_a_shoe=data.values == "cards" or design.shape.copies is not None,
            line_of=lambda row: line_of(row, 0),
            key_of=key_of,
        )


def labels_of(declared: Declaration, low: int) -> Labels:
    names = tuple(name.strip() for name in declared.values)
    return Labels(names=names, spelt_out=True) if names else Labels(low)


def _record_outcomes(declared: Declaration, reading: dict[str, Any]) -> tuple[float, ...] | None:
    """Adds the outcomes' names and weights to `reading`. Returns the weights, if they differ."""
    if names := labels_of(declared, 0).names:
        reading["values"] = list(names)
    weights = declared.weights if len(set(declared.weights or ())) > 1 else None
    if weights:
        reading["weights"] = list(weights)
        spelt = ", ".join(f"{weight:.12g}" for weight in weights)
        reading["details"] = [*reading["details"], ("Weights", spelt)]
    return weights


def _with_documents(data: Data, stored: Reading) -> Data:
    """The note on covering documents gives their paths, which were those of the stored job."""
    notes = [note for note in data.notes if not note.startswith(PASSED_OVER)]
    return replace(data, notes=notes + [e for e in stored.notes if e.startswith(PASSED_OVER)])


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in range(2, 1 << 30))


def _file_facts(data: Data, declared: dict[str, str]) -> FileFacts:
    for kind, claimed in declared.items():
        if claimed != data.checksums[kind]:
            raise InputError(
                f"{data.name}: its {kind} is {data.checksums[kind]}, but {claimed} was declared. "
                "This is not the file that the vendor described; ask for it again."
            )
    return FileFacts(
        path=data.name,
        size=data.file_size,
        checksums=data.checksums,
        declared_checksums=[*declared],
    )


def _values_per_shoe(data: Data, copies: int) -> int:
    """Single values that are not replaced must be one long draw, or whole shoes end to end."""
    pool = data.size * copies
    if data.count > pool and data.count % pool:
        raise InputError(
            f"{data.name}: {data.count:,} single values are no whole number of shuffles of "
            f"{pool:,}. Say how many values make a draw, with --per-draw."
        )
    return min(pool, data.count)
