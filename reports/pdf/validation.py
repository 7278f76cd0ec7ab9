"""The validation report."""

from collections.abc import Iterator

from reports import validation_words as words
from reports.details import Details
from reports.pdf import blocks, lab, typeset
from reports.pdf.blocks import Block
from reports.validation import TAIL_LEVELS, VALIDATION, Validation
from reports.wording import plural

_ANSWERS = {
    "generator": ("Generators", "Each generator's first bytes under a known key."),
    "nist": (
        "NIST SP 800-22",
        "Every p-value must be within a millionth of that of NIST's own program, STS 2.1.2, on "
        "the first million bits of e. A row shows the one that is furthest off.",
    ),
    "house-edge": (
        "House edges",
        "Of the shipped tables. The known figures were enumerated apart from certify. They agree "
        "with the published ones where those exist, and in blackjack with two public analysers.",
    ),
}
_SHOWN_DIGITS = 16
_NEEDED = ("lab", "signatory", "accreditation number")


def render(stored: bytes) -> bytes:
    """From the bytes of validation.json, which are attached as they are."""
    results = Validation.model_validate_json(stored)
    details, own = results.details.without_placeholders(), f"{results.started:%Y%m%d-%H%M%S}"
    # The lab validates its own tool, so there is no client, product or date of receipt.
    missing = [what for what in details.missing if what in _NEEDED]
    body = [*_front(results), *_answers(results), *_alarms(results), *_power(results)]
    document = {
        "title": "Validation report",
        "id": f"{details.reference} ({own})" if details.reference else own,
        "revision": 1,
        "draft": f"Draft. Not given: {', '.join(missing)}." if missing else None,
        **lab.letterhead(details),
        "blocks": [_laboratory(details), *body],
    }
    return typeset(document, {VALIDATION: stored}, results.finished, details.images)[0]


def _laboratory(details: Details) -> Block:
    further = {
        "Accreditation": details.lab.accreditation,
        "Its method": details.method,
        "Tested by": details.tester.name and lab.person(details.tester),
        "Reviewed by": details.reviewer.name and lab.person(details.reviewer),
    }
    name = lab.given(details.lab.name, details.lab.address)
    return blocks.facts([("Laboratory", name), *((k, v) for k, v in further.items() if v)])


def _front(results: Validation) -> Iterator[Block]:
    yield blocks.verdict(results.verdict, words.headline(results))
    yield blocks.facts(words.overview(results))
    if notes := words.faults(results) + words.cautions(results):
        yield blocks.bullets(notes)
    yield blocks.label("What was validated")
    yield blocks.facts(
        [
            ("Build", f"{results.build}, method {results.method_version}"),
            ("Libraries", ", ".join(f"{k} {v}" for k, v in results.versions.items())),
            ("Machine", results.machine),
            ("Finished", f"{results.finished:%Y-%m-%d %H:%M} UTC"),
            ("Command", results.command),
        ],
        code=["Command"],
    )
    yield blocks.label("What this shows")
    yield blocks.paragraph(
        "Each verdict here was reached by the code that judges a real job, on made-up data. Honest "
        "data comes from AES-256 in counter mode. Logs are written as CSV and read back. Raw words "
        "and draws are handed over in memory, so the readers of vendors' file forms are not "
        "covered. Nor are a log's limits and its jackpot's meter, and the rounds that are forced "
        "on a client's engine. The same seed and build give the same figures."
    )


def _answers(results: Validation) -> Iterator[Block]:
    def short(text: str) -> str:
        return text if len(text) <= _SHOWN_DIGITS else f"{text[:_SHOWN_DIGITS]}…"

    yield blocks.heading("Known answers", new_page=True)
    for group, (title, text) in _ANSWERS.items():
        answers = [each for each in results.answers if each.group == group]
        rows = [
            (
                f"{each.name} ({each.source})" if group == "generator" else each.name,
                short(each.expected),
                short(each.found),
                "yes" if each.ok else "NO",
            )
            for each in answers
        ]
        marked = [at for at, each in enumerate(answers) if not each.ok]
        yield blocks.heading(title, 2)
        yield blocks.paragraph(text, sticky=True)
        yield blocks.table(("Of", "Known", "Found", "Match"), rows, "wrrl", marked)


def _alarms(results: Validation) -> Iterator[Block]:
    if not results.false_alarms:
        return
    level = f"{100 * results.level:g}%"
    yield blocks.heading("False alarms")
    yield blocks.paragraph(
        "Whole verdicts on honest sources: short ones, and ones as long as a pass needs. A row "
        f"fails if its rate is above the promise at the {level} level, by the exact binomial with "
        "Holm's correction, alone or pooled by job and length. It also fails if a verdict is wrong "
        "in a way that chance cannot be: a broken rule, a short sample that passes, or a long one "
        "that is inconclusive. Even 1,000 seeds would mostly miss a rate of 2% on one source "
        "alone, so read the intervals."
    )
    yield blocks.table(*words.alarm_rows(results))
    yield blocks.heading("Far tails", 2)
    yield blocks.paragraph(
        "A verdict turns on very small p-values, so each test must be right that far out. From "
        "each honest verdict, a test gives its least p-value times the number of its uses. The "
        "table counts those at or under each level, with the most that is expected in brackets. A "
        f"test fails if any count, over all sources or for one, is too high at the {level} level, "
        "with Bonferroni's correction. Where under one is expected, only a large excess can show. "
        "The last column counts the bad sources that the test rejected: the planted defects, and "
        "a few gross ones. In a whole self-test, a test that rejects none fails."
    )
    rows = [
        (
            each.test,
            f"{each.verdicts:,}",
            *(
                f"{count:,} ({each.verdicts * cut:.{0 if each.verdicts * cut >= 10 else 2}f})"
                for count, cut in zip(each.counts, TAIL_LEVELS, strict=True)
            ),
            str(each.rejections),
        )
        for each in results.tails
    ]
    header = ("Test", "Verdicts", *(f"1 in {round(1 / cut):,}" for cut in TAIL_LEVELS), "Rejected")
    marked = [
        at
        for at, each in enumerate(results.tails)
        if not each.ok or each.test in results.silent_tests
    ]
    yield blocks.table(header, rows, "wrr" + "r" * len(TAIL_LEVELS), marked)


def _power(results: Validation) -> Iterator[Block]:
    if not results.power:
        return
    yield blocks.heading("Power")
    yield blocks.paragraph(
        "Each defect was planted in samples that grow as 1, 2, 5, 10 do. The table gives the "
        f"first size at which all of {plural(results.defect_seeds, 'seed')} failed with a finding "
        "that names it. In a batch or a log, the game was played by the changed rule, and judged "
        "by the shipped table. Where that is the first size tried, a smaller one might do."
    )
    yield blocks.table(*words.power_rows(results))
    yield blocks.heading("What was said", 2)
    for each in results.power:
        if each.example:
            yield blocks.paragraph(each.example, f"{each.job}, {each.defect}.")
