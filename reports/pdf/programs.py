"""What the report says of a client's program, and of data that the lab collected from one."""

from collections.abc import Iterator, Sequence

from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.programs import Collection, Program
from reports.results import Results
from reports.wording import plural

_MOST_FILES, _MOST_COLLECTIONS = 40, 50


def program_files(program: Program) -> Iterator[Block]:
    rows = [("Command", program.command_line)]
    for file in program.files[:_MOST_FILES]:
        rows += [("File", f"{file.path}, {plural(file.size, 'byte')}")]
        rows += [("SHA-256", file.checksums["sha256"])]
    yield blocks.facts(rows, code=("Command", "SHA-256"))
    if (more := len(program.files) - _MOST_FILES) > 0:
        yield blocks.note(f"The attached results have the hashes of {more:,} more files.")


def who_collected(results: Results) -> str | None:
    """None if the client supplied every file."""
    if not results.collected:
        return None
    made = {each.output.checksums["sha256"] for each in results.collected}
    others = {file.path for file in results.files if file.checksums["sha256"] not in made}
    words = (
        f"The lab collected {plural(len(made), 'file') if others else 'this data'} by running the "
        "client's program itself. That rests on an unsigned record beside the data, which the lab "
        "must know to be its own. This report gives the command and the program's hashes. The "
        "results speak of the product as far as it runs that same program."
    )
    supplied = f" The client supplied {plural(len(others), 'other file')}, made out of its sight."
    return words + supplied if others else words


def collections(records: Sequence[Collection]) -> Iterator[Block]:
    yield blocks.heading("How the data was collected")
    for each in records[:_MOST_COLLECTIONS]:
        yield blocks.label(each.output.path)
        times = f"{each.started:%Y-%m-%d %H:%M:%S} to {each.finished:%Y-%m-%d %H:%M:%S} UTC"
        runs = "none"
        if each.starts:
            different = each.different_openings
            runs = f"{len(each.starts):,} runs, with {plural(different, 'different opening')}"
        yield blocks.facts([("Collected", f"{times}, on {each.machine}"), ("Restarts", runs)])
        yield from program_files(each.program)
    yield blocks.note(
        "Each record is a plain file that certify collect wrote beside the data, and it holds the "
        "data's hash. It is not signed. The attached results have every record."
    )
