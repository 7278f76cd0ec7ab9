import pytest

from certify.errors import InputError
from certify.inputs import Hints
from tests.certify.inputs.savers import data_sets_at


@pytest.fixture(scope="session")
def read_all(tmp_path_factory):
    """Saves text or bytes as a file named f, and reads it."""
    root, made = tmp_path_factory.mktemp("inputs"), iter(range(10**9))

    def read(content, **hints):
        folder = root / str(next(made))
        folder.mkdir()
        (folder / "f").write_bytes(content.encode() if isinstance(content, str) else content)
        return data_sets_at(str(folder / "f"), Hints(**hints), folder)

    return read


@pytest.fixture(scope="session")
def read(read_all):
    def one(content, **hints):
        (data,) = read_all(content, **hints)
        return data

    return one


@pytest.fixture(scope="session")
def values(read):
    """The file's words, or its draws with the low end added back."""

    def as_written(content, **hints):
        data = read(content, **hints)
        rows = data.rows.read(0, data.count).astype(object)
        if rows.ndim == 3:
            rows = sum(rows[:, :, limb] << 64 * limb for limb in range(rows.shape[2]))
        return (rows + data.low).tolist()

    return as_written


@pytest.fixture(scope="session")
def refusal(read_all):
    """The message, from the file's name on."""

    def message(content, **hints):
        with pytest.raises(InputError) as error:
            read_all(content, **hints)
        return "f" + str(error.value).split("/f", 1)[-1]

    return message


@pytest.fixture
def tiny_chunks(monkeypatch):
    """Puts the edge of a batch or span in every place that a small file has."""

    def shrink(size):
        monkeypatch.setattr("certify.inputs.scanning.SPAN_BYTES", (5 * size, 5 * size))
        for name in ("delimited._BATCH_BYTES", "outline._BATCH_BYTES", "typed._BATCH_VALUES"):
            monkeypatch.setattr(f"certify.inputs.{name}", size)
        for module in ("alphabets", "containers", "text"):
            monkeypatch.setattr(f"certify.inputs.{module}.CHUNK", size)

    return shrink
