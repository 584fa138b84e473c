"""The rows of a Parquet file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.system.streams import cut_short

MARK = b"PAR1\x15"
"""How such a file starts."""


def parquet_rows(
    path: Path, name: str, reached: Callable[[float], None] = lambda share: None
) -> Iterator[dict[str, Any]]:
    """Keys are lower-cased. `reached` hears what share of the rows has been read."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise LocalAgentError("Parquet needs pyarrow. Run: pip install '.[parquet]'") from None
    try:
        with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as table:
            done = 0
            for batch in table.iter_batches(256, use_threads=False):
                for row in batch.to_pylist():
                    yield {key.lower(): value for key, value in row.items()}
                done += batch.num_rows
                reached(done / table.metadata.num_rows)
    except (pyarrow.ArrowException, UnicodeDecodeError):
        raise cut_short(name) from None
