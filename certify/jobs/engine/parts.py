"""An engine's rounds as Parquet, with a row for each bet."""

import hashlib

import numpy as np

from certify.folder import Folder
from certify.inputs.arrow import Arrow, pa, pc, pq
from certify.jobs.engine.exchange import Exchange, dues_of
from certify.jobs.engine.requests import RequestText, bytes_of
from certify.jobs.money import Money
from certify.pipeline.blocks import EngineBlock
from games.model import Model
from rng.arrays import Array, Bytes

FOLDER = "rounds"


def part_name(block: EngineBlock) -> str:
    return f"{FOLDER}/{block.stage}-{block.number:06}.parquet"


def rows_of(model: Model, exchange: Exchange, text: RequestText) -> Arrow:
    """`text` may go on beyond the rounds that were answered."""
    requests, of_round = exchange.requests, exchange.requests.of_round
    amount = pa.decimal128(38, Money.of(model.table).decimals)

    def money(amounts: Array) -> Arrow:
        return pa.array(amounts).cast(pa.decimal128(38, 0)).view(amount)

    def listed(items: Arrow) -> Arrow:
        return pc.binary_join_element_wise("[", items, "]", "").take(of_round)

    terms = pc.utf8_ltrim(text.terms[: len(of_round)], ", ")
    return pa.table(
        {
            "round": exchange.numbers[of_round],
            "deal": listed(text.deal),
            "actions": listed(text.actions),
            "used": exchange.used[of_round],
            "least_used": requests.rounds.least_used[of_round],
            "most_used": requests.rounds.most_used[of_round],
            "bet": text.bet[: len(of_round)],
            "terms": pc.binary_join_element_wise("{", terms, "}", ""),
            "stake": money(requests.stakes),
            "paid": money(exchange.payouts),
            "due": money(dues_of(model, requests).exact),
        }
    )


def digest_of(rows: Arrow) -> Bytes:
    """Of the values, whatever wrote the file."""
    digest = hashlib.sha256()
    for column in (each.combine_chunks() for each in rows.columns if len(rows)):
        if pa.types.is_string(column.type):
            digest.update(pc.binary_length(column).to_numpy())
            digest.update(bytes_of(column))
        else:
            width = column.type.byte_width
            digest.update(column.buffers()[1].slice(column.offset * width, len(column) * width))
    return np.frombuffer(digest.digest(), np.uint8)


def write_part(folder: Folder, block: EngineBlock, rows: Arrow) -> None:
    with folder.writing(part_name(block)) as file:
        few = ["actions", "used", "least_used", "most_used", "bet"]
        pq.write_table(rows, file, use_dictionary=few, write_statistics=["round"])


def part_fault(folder: Folder, block: EngineBlock, digest: Bytes) -> str | None:
    name = part_name(block)
    try:
        with folder.reading(name) as file:
            same = np.array_equal(digest_of(pq.ParquetFile(file).read()), digest)
    except FileNotFoundError:
        return f"{name} is missing"
    except (OSError, ValueError, AttributeError, pa.ArrowException):
        return f"{name} is damaged"
    return None if same else f"{name} holds other rounds"
