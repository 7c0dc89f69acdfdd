"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from altext.errors import AltextError
from altext.sources.inputs import Input
from altext.sources.table import SAMPLE_ROWS, Record, Table, sample_of


def parquet_table(source: Input) -> Table:
    return Table("Parquet", lambda: _records(source), sample_of(_records(source)), unit="row")


def _records(source: Input) -> Iterator[Record]:
    with source.binary() as file:
        try:
            # Without a buffer size, a whole row group is read at once, and that may be the whole file.
            reader = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            batches = reader.iter_batches(SAMPLE_ROWS, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
        except (pyarrow.ArrowException, ValueError) as error:
            raise AltextError(f"{source.name} is not a whole Parquet file: {error}") from None
