"""What the report says of the statistical tests: what each does, and how each came out."""

from collections.abc import Iterator, Sequence

from reports.pdf import blocks, charts
from reports.pdf.blocks import Block
from reports.results import Method, Results, TestResult
from reports.wording import named, p_value

_LEAST_FOR_A_SPREAD = 40


def sections(jobs: Sequence[Results], described: Sequence[Method]) -> Iterator[Block]:
    """Several jobs share one. `described` is for results that do not describe their own tests."""
    if not (jobs := [each for each in jobs if not each.engine]):
        return
    every = [test for each in jobs for test in each.tests]
    ran = [test for test in every if test.log10_p is not None]
    tests = f"{len(ran):,}" if ran[1:] and not jobs[1:] else "many"
    levels = " or ".join(dict.fromkeys(f"{each.standard.level:g}" for each in jobs))
    rules = " ".join(dict.fromkeys(each.standard.retest_rule for each in jobs if not each.monitor))
    policy = " The least data for a pass, and the rule for retests, are the profile's policy."
    yield blocks.heading("Methods")
    yield blocks.paragraph(
        "A p-value is the chance that honest data would look at least this unusual to one test. "
        f"Among {tests} tests, some p-values are small by luck. The adjusted p-value allows for "
        f"that, and a test fails when it is {levels} or less. Passing shows that no fault was "
        f"found at this sample size, not that none exists.{f'{policy} {rules}' if rules else ''}"
    )
    if any(each.bets for each in jobs):
        slots = any(table.par_sheet for each in jobs for table in (*each.tables, *each.logs))
        shared = " For a slot, the two do share the code that pays one window." if slots else ""
        yield blocks.paragraph(
            "Theory is counted from each table's rules, by code that shares no dealing or "
            f"hand-ranking logic with the engine.{shared} The house edge is the expected loss per "
            "unit of initial stake, and SD is the standard deviation of one round's net win."
        )
    described = [*described, *(method for each in jobs for method in each.methods)]
    if len(ran) >= _LEAST_FOR_A_SPREAD:
        yield blocks.columns(charts.p_value_spread([test.log10_p or 0 for test in ran]))
    if ran:
        yield blocks.label("The tests that ran")
        yield _tests_run(ran, {method.id: method for method in described})
        yield blocks.note("The adjusted p-value is the smallest of the test's runs.")
    yield from _not_run([test for test in every if test.log10_p is None])


def _by_id(tests: Sequence[TestResult]) -> dict[str, list[TestResult]]:
    by_id: dict[str, list[TestResult]] = {}
    for test in tests:
        by_id.setdefault(test.id, []).append(test)
    return by_id


def _tests_run(tests: Sequence[TestResult], methods: dict[str, Method]) -> Block:
    rows = [
        (
            test,
            _in_words(methods.get(test)),
            f"{len(own):,}",
            f"{sum(each.status == 'fail' for each in own):,}",
            p_value(min(each.log10_adjusted_p or 0 for each in own)),
        )
        for test, own in _by_id(tests).items()
    ]
    header = "Test", "What it does", "Runs", "Failed", "Adjusted p"
    return blocks.table(header, rows, "w4rrr", [at for at, row in enumerate(rows) if row[3] != "0"])


def _in_words(method: Method | None) -> str:
    if method is None:
        return "From another version, whose manual describes it."
    return f"{method.description} Source: {method.source}." if method.source else method.description


def _not_run(tests: Sequence[TestResult]) -> Iterator[Block]:
    rows = []
    for test_id, own in _by_id(tests).items():
        reason = own[0].reason or ""
        if len({each.reason for each in own}) > 1:
            reason = f"For {own[0].subject}: {reason}"
        rows.append((test_id, named(list(dict.fromkeys(e.subject for e in own)), 2), reason))
    if rows:
        yield blocks.label("The tests that were not run")
        yield blocks.table(("Test", "On", "Why"), rows, "lww")
