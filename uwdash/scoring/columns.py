"""Plain columns, handed to pandas or to Arrow without copying and without importing the other."""

from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class Labels(NamedTuple):
    codes: NDArray[Any]
    """Indexes into `names`; -1 is null."""
    names: Collection[str]


class OptionalIds(NamedTuple):
    """Not floats with NaN, which cannot hold a large id exactly."""

    values: NDArray[np.int64]
    present: NDArray[np.bool_]


Column = Labels | OptionalIds | NDArray[Any]
"""In an array of floats, NaN is null."""
Columns = dict[str, Column]


def to_pandas(columns: Columns) -> pd.DataFrame:
    import pandas as pd

    def converted(column: Column) -> Any:
        if isinstance(column, Labels):
            kind = _categories(tuple(column.names))
            return pd.Categorical.from_codes(column.codes, dtype=kind, validate=False)
        if isinstance(column, OptionalIds):
            return pd.arrays.IntegerArray(column.values, ~column.present)
        return column

    return pd.DataFrame({name: converted(column) for name, column in columns.items()}, copy=False)


@lru_cache(maxsize=16)
def _categories(names: tuple[str, ...]) -> pd.CategoricalDtype:
    """Kept, because on a short video making these takes as long as the scoring."""
    import pandas as pd

    return pd.CategoricalDtype(pd.Index(names, dtype="str"))


def to_arrow(columns: Columns) -> pa.Table:
    # From buffers, because `pa.array` imports pandas.
    import pyarrow as pa

    def numbers(values: NDArray[Any], present: NDArray[np.bool_]) -> pa.Array:
        buffers = [pa.py_buffer(np.packbits(present, bitorder="little")), pa.py_buffer(values)]
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)

    def converted(column: Column) -> pa.Array:
        if isinstance(column, Labels):
            texts = [name.encode() for name in column.names]
            ends = pa.py_buffer(np.cumsum([0, *map(len, texts)], dtype=np.int32))
            names = pa.StringArray.from_buffers(len(texts), ends, pa.py_buffer(b"".join(texts)))
            codes = numbers(column.codes.astype(np.int32, copy=False), column.codes >= 0)
            return pa.DictionaryArray.from_arrays(codes, names, safe=False)
        if isinstance(column, OptionalIds):
            return numbers(*column)
        return numbers(column, ~np.isnan(column))

    return pa.Table.from_arrays([converted(column) for column in columns.values()], list(columns))
