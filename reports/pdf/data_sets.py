"""What the report says of sets of raw words or draws."""

from collections.abc import Iterator

from reports import sentences
from reports.data_sets import DataSetResult
from reports.pdf import blocks, charts
from reports.pdf.blocks import Block
from reports.pdf.faults import failed_tests, faults_of, other_findings
from reports.pdf.listing import table_of_tests
from reports.pdf.plot import shortened
from reports.results import Results
from reports.wording import plural, sentence_case

_MOST_ON_PAGE_ONE, _MOST_LISTED, _MOST_GROUPS = 16, 100, 30
_MOST_PASSED_IN_FULL, _MOST_FAILED_IN_FULL = 2, 13


def overview(results: Results) -> Iterator[Block]:
    yield _summary(results, _MOST_ON_PAGE_ONE)


def _summary(results: Results, most: int) -> Block:
    rows = sentences.data_set_rows(results, most)
    first = "Generator's output" if results.kind == "run" else "Data set"
    return blocks.verdict_table((first, "Holds", "Verdict"), rows, "wwl")


def _in_full(results: Results) -> list[DataSetResult]:
    if results.kind == "verify" and len(results.data_sets) <= _MOST_PASSED_IN_FULL:
        return results.data_sets
    faulty = {each.part for each in results.findings}
    return [each for each in results.data_sets if each.name in faulty][:_MOST_FAILED_IN_FULL]


def sections(results: Results) -> Iterator[Block]:
    in_full = _in_full(results)
    for data in in_full:
        yield from _section(results, data)
    told = {each.name for each in in_full}
    others = {each.name for each in results.data_sets} - told
    yield from other_findings(results, others, "Findings in the other data sets")
    if others and results.kind == "verify":
        yield from _every_data_set(results)
    for data in in_full:
        yield from _sts_table(data)


def _every_data_set(results: Results) -> Iterator[Block]:
    verdicts, listed = sentences.own_verdicts(results), results.data_sets
    yield blocks.heading("The data sets, and how each was read")
    if len(listed) > _MOST_LISTED:
        yield _summary(results, _MOST_GROUPS)
        listed = [each for each in listed if verdicts[each.name] != "pass"][:_MOST_LISTED]
        yield blocks.note(
            f"The attached results have the size, the checksum and the tests of all "
            f"{len(verdicts):,}. The list below has only data sets that did not pass by themselves."
        )
    rows = [
        (each.name, verdicts[each.name], _how_read(each), each.file.checksums["sha256"])
        for each in listed
        if each.file
    ]
    if rows:
        yield blocks.files(rows, [at for at, row in enumerate(rows) if row[1] == "fail"])


def _how_read(data: DataSetResult) -> str:
    facts = [f"{name.capitalize()}: {how.rstrip('.')}." for name, how in data.details]
    if file := data.file:
        name = "" if file.path == data.name else f"{file.path}, "
        declared = ", with the checksum in the submission file" if file.declared_checksums else ""
        facts.insert(0, f"File: {name}{plural(file.size, 'byte')}{declared}.")
    return " ".join([f"{data.summary}.", *facts, *data.notes])


def _section(results: Results, data: DataSetResult) -> Iterator[Block]:
    tests = results.tests_of(data.name)
    ran = sum(test.log10_p is not None for test in tests)
    yield blocks.heading(
        sentence_case(data.name) if results.kind == "run" else data.name, new_page=True
    )
    yield blocks.paragraph(
        f"{data.summary}. {plural(ran, 'test')} ran, of {len(tests):,} that apply."
        + ("" if results.files else " Made by this batch's own generator."),
        lead=f"{sentences.own_verdict(results, data.name).capitalize()}.",
        sticky=True,
    )
    yield from faults_of(results, data.name, _charts(results, data))
    yield from failed_tests(results, data.name)
    facts = sentences.reading_facts(data)[1:]
    facts += [("Bytes", sentences.ent_figures(data.ent))] if data.ent else []
    if facts or data.notes:
        yield blocks.label("How it was read")
        yield blocks.facts(facts, code=[name for name, _ in facts if name[:3] in ("SHA", "MD5")])
        yield blocks.bullets(data.notes)


def _charts(results: Results, data: DataSetResult) -> list[Block]:
    confidence, shown = sentences.confidence(results), []
    if data.values:
        data = _with_short_labels(data)
    if data.frequencies:
        shown += [charts.counts(data.frequencies)]
        shown += [charts.count_deviations(data.frequencies, data.band, confidence)]
    if data.by_position:
        shown += [charts.heat_map(data.by_position, "Value by position", "Position")]
    if data.by_predecessor and any(e.part == data.name for e in results.findings):
        shown += [charts.heat_map(data.by_predecessor, "What follows what", "The value before")]
    if data.over_time:
        shown += [charts.over_time(data.over_time, data.band, confidence)]
    return shown


def _with_short_labels(data: DataSetResult) -> DataSetResult:
    """The names that a user gave may be too long for an axis."""
    changes: dict[str, object] = {}
    if bars := data.frequencies:
        changes["frequencies"] = bars.model_copy(update={"labels": shortened(bars.labels)})
    if table := data.by_position:
        labels = shortened(table.column_labels)
        changes["by_position"] = table.model_copy(update={"column_labels": labels})
    if table := data.by_predecessor:
        labels = shortened(table.column_labels)
        changes["by_predecessor"] = table.model_copy(
            update={"column_labels": labels, "row_labels": labels}
        )
    return data.model_copy(update=changes)


def annex(results: Results, data: DataSetResult) -> Iterator[Block]:
    if data in _in_full(results):
        yield blocks.heading(f"{data.name}: every test", 2)
        yield from table_of_tests(results.tests_of(data.name))
        return
    yield from map(blocks.demoted, _section(results, data))
    yield blocks.label("Every test")
    yield from table_of_tests(results.tests_of(data.name))
    yield from map(blocks.demoted, _sts_table(data))


def _sts_table(data: DataSetResult) -> Iterator[Block]:
    if not (nist := data.nist):
        return
    yield blocks.heading(f"{data.name}: summary as NIST's STS gives it")
    yield blocks.paragraph(
        "For comparison with STS 2.1.2, and with its constants. C1 to C10 count the sequences' "
        "p-values by tenths. STS stars a row at levels that honest data often reaches somewhere "
        "in the table, so the verdict does not use the stars."
    )
    rows = [
        (
            f"{row.test} {row.about or ''}",
            *map(str, row.bins),
            "-"
            if row.uniformity is None
            else _starred(f"{row.uniformity:.6f}", row.uniformity_flagged),
            _starred(f"{row.passed}/{row.sequences}", row.proportion_flagged),
        )
        for row in nist.summary
    ]
    header = ("Test", *(f"C{n}" for n in range(1, 11)), "Uniformity", "Proportion")
    yield blocks.table(header, rows, "w" + "r" * 12)


def _starred(figure: str, flagged: bool) -> str:
    return f"{figure} *" if flagged else figure
