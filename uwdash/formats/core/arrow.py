"""NumPy to Arrow and back through their buffers: the usual calls import pandas, which is slow."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray


def owned_copy(data: bytes) -> pa.Buffer:
    """For Arrow's readers. Their threads can outlast the call, and one that lets go of Python's
    own memory while Python exits aborts the process.
    """
    sink = pa.BufferOutputStream()
    sink.write(data)
    return sink.getvalue()


def from_numpy(values: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_numpy(chunks: Sequence[pa.Array], kind: type) -> NDArray[Any]:
    """A writable copy of chunks that have no nulls."""
    return np.concatenate([np.empty(0, kind), *(np.from_dlpack(c) for c in chunks if len(c))])


def from_codes(codes: NDArray[Any], names: Sequence[str]) -> pa.DictionaryArray:
    encoded = [name.encode(errors="replace") for name in names]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    texts = pa.StringArray.from_buffers(
        len(names), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )
    return pa.DictionaryArray.from_arrays(from_numpy(codes.astype(np.int32)), texts)


def to_codes(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], list[str]]:
    """Each row's index into the distinct texts of a column."""
    encoded = column.combine_chunks().dictionary_encode()
    return to_numpy([encoded.indices], np.int32), encoded.dictionary.to_pylist()


def table_of(columns: Mapping[str, NDArray[Any] | pa.Array]) -> pa.Table:
    arrays = [from_numpy(c) if isinstance(c, np.ndarray) else c for c in columns.values()]
    return pa.Table.from_arrays(arrays, list(columns))


def csv_rows(table: pa.Table) -> bytes:
    """The rows with no header. Text is quoted, and numbers keep every digit."""
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))
    return sink.getvalue().to_pybytes()
