"""Results at a Python prompt and in a notebook. Users' words go in as text, never as markup."""

from collections.abc import Iterable, Sequence
from html import escape

from reports import history, sentences
from reports.data_sets import Preview
from reports.faults import action_of
from reports.replay import Replay, headline
from reports.results import Results
from reports.wording import plural, printable

_COLOURS = {"pass": "#1a7f37", "fail": "#cf222e", "inconclusive": "#9a6700"}
_MOST_NAMED, _MOST_LISTED, _LONGEST_NAME = 3, 20, 60


def job_line(results: Results, folder: str) -> str:
    findings = plural(len(results.findings), "finding")
    if results.findings:
        findings += f" ({_named(finding.kind for finding in results.findings)})"
    return printable(f"<Job {sentences.verdict_word(results)}: {findings}, in {folder}>")


def preview_line(preview: Preview) -> str:
    names = _named(item.name for item in preview.items)
    return printable(f"<Preview of {plural(len(preview.items), 'item')}: {names}>")


def replay_line(replay: Replay) -> str:
    return printable(f"<Replay {': '.join(headline(replay))}>")


def job_html(results: Results, folder: str, report: str | None) -> str:
    findings = [
        f"{each.part}: {each.message} [{each.kind}] {action_of(results, each)}"
        for each in results.findings
    ]
    return _page(
        _lead(
            sentences.verdict_word(results), _COLOURS[results.verdict], sentences.headline(results)
        ),
        _list("Findings", findings),
        _list("What a pass would still need", sentences.still_needed(results)),
        _list("To follow up", sentences.cautions(results)),
        _list("Not covered by this verdict", results.not_covered),
        _list("Earlier attempts", history.attempts(results)),
        _facts([("Results", f"{folder}/results.json"), ("Report", report or "None was made")]),
    )


def preview_html(preview: Preview) -> str:
    parts = []
    for item in preview.items:
        parts.append(f"<p><b>{_text(item.name)}</b></p>")
        parts.append(_facts(sentences.outlook_facts(item)))
    return _page(*parts, _list("Notes", preview.notes))


def replay_html(replay: Replay) -> str:
    word, sentence = headline(replay)
    return _page(
        _lead(word, _COLOURS["fail"] if replay.differences else "inherit", sentence),
        _list("Differs", replay.differences),
        _list("Checked", replay.checked),
        _list("Notes", replay.notes),
    )


def _named(names: Iterable[str]) -> str:
    short = [
        name if len(name) <= _LONGEST_NAME else f"...{name[-_LONGEST_NAME:]}"
        for name in dict.fromkeys(names)
    ]
    return ", ".join([*short[:_MOST_NAMED], "..."] if len(short) > _MOST_NAMED else short)


def _text(text: str) -> str:
    return escape(printable(text))


def _page(*parts: str) -> str:
    # A notebook would otherwise set whatever stands between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _lead(word: str, colour: str, sentence: str) -> str:
    return f'<p><b style="color: {colour}">{_text(word)}</b> {_text(sentence)}</p>'


def _list(title: str, items: Sequence[str]) -> str:
    shown = list(items[:_MOST_LISTED])
    if more := len(items) - len(shown):
        shown.append(f"And {more:,} more.")
    entries = "".join(f"<li>{_text(item)}</li>" for item in shown)
    return f"<p><b>{title}</b></p><ul>{entries}</ul>" if items else ""


def _facts(pairs: Sequence[tuple[str, str]]) -> str:
    left = 'style="text-align: left"'
    rows = (f"<tr><th {left}>{_text(a)}</th><td {left}>{_text(b)}</td></tr>" for a, b in pairs)
    return f"<table>{''.join(rows)}</table>"
