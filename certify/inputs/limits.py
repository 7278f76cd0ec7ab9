"""How much a file may ask of the readers. Each limit is well above real use."""

MAX_LINE_BYTES = 8 << 20
"""A row of a table, or a JSON record. A line that holds only values may be of any length."""

MAX_COLUMNS = 10_000
MAX_TITLE_LINES = 100
MAX_DRAW = 100_000
MAX_VALUE_BITS = 256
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
