"""How much a file may ask of the readers. Each limit is well above real use."""

from certify.inputs.faults import Fault

MAX_LINE_BYTES = 8 << 20
"""A row of a table, or a JSON record. A line that holds only values may be of any length."""

MAX_COLUMNS = 10_000
MAX_TITLE_LINES = 100
MAX_DRAW = 100_000
MAX_VALUE_BITS = 256
MAX_COUNTED_RANGE = 1 << 20
MAX_COUNT = 10**15
"""For --counts. The tests work in floating point, which holds every whole number up to here."""
MAX_JSON_DEPTH = 32

MAX_CONTAINER_DEPTH = 4
MAX_MEMBERS = 10_000
FREE_EXPANSION_BYTES = 256 << 20
MAX_EXPANSION = 200
"""Past the free allowance, how many times its own size a file may unpack to."""

MAX_SHEET_CELLS = 4_000_000
MAX_WORKBOOK_BYTES = 400 << 20
MAX_SHARED_TEXT_BYTES = 100 << 20
MAX_PARQUET_GROUP_BYTES = 2 << 30

MAX_ORDERED_ROWS = 4_000_000
MAX_ORDERED_BYTES = 1 << 30
MAX_KEY_BYTES = 64


def check_unpacked(size: int, packed: int) -> None:
    """Of what a file of `packed` bytes decodes to."""
    if size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise Fault(
            f"the file unpacks to over {MAX_EXPANSION} times its size, and to over "
            f"{FREE_EXPANSION_BYTES >> 20} MiB. If it is genuine, unpack it or save it as CSV."
        )
