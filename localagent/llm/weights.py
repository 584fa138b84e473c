"""Reading a published model's files, and writing tensors to GGUF."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from localagent.system.files import MEGABYTE, parse_json, read_text

_NUMBER_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8"}
Tensor = NDArray[np.float32]
Tensors = Iterator[tuple[str, Tensor]]


def read_json(path: Path) -> Any:
    return parse_json(read_text(path, "model file", 64 * MEGABYTE), path)


def read_safetensors(path: Path) -> Tensors:
    """One tensor at a time. The safetensors package cannot give bfloat16 to NumPy."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    header = json.loads(bytes(data[8 : min(start, 64 * MEGABYTE)]))
    header.pop("__metadata__", None)
    for name, entry in sorted(header.items()):
        first, last = entry["data_offsets"]
        values = data[start + first : start + last].view(_NUMBER_TYPES[entry["dtype"]])
        if entry["dtype"] == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        yield name, np.array(values, np.float32).reshape(entry["shape"])


def add_weight(writer: gguf.GGUFWriter, name: str, values: Tensor, precision: str) -> None:
    """`precision` is a GGML type. Vectors, and rows that don't divide into blocks, stay whole."""
    if precision == "F32" or values.ndim == 1 or values.shape[-1] % 32:
        writer.add_tensor(name, values)
        return
    # The vocabulary's matrices suffer most from rounding, and are a small part of the work.
    kind = gguf.GGMLQuantizationType[precision if "blk." in name else "Q8_0"]
    writer.add_tensor(name, gguf.quants.quantize(values, kind), raw_dtype=kind)


def write_gguf(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
