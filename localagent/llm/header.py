"""A quick look inside a GGUF file, before llama.cpp is trusted with it.

The gguf package's reader takes seconds over a vocabulary, which is too slow for every start.
"""

import hashlib
import mmap
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import require_file

_SCALARS = dict(enumerate("BbHhIif?")) | {10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY, _F32 = 8, 9, 0


@dataclass(frozen=True)
class Header:
    """`metadata` leaves out arrays. `fingerprint` names the weights, whatever their quantisation:
    it hashes the norm vectors, which every quantisation keeps whole."""

    metadata: dict[str, Any]
    fingerprint: str


def read_header(path: Path, what: str = "model") -> Header:
    require_file(path, what)
    with path.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise LocalAgentError(f"{path} is not a GGUF file. Give a GGUF {what}.")
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            try:
                return _Cursor(data).header()
            except (struct.error, KeyError, EOFError, OverflowError):
                raise LocalAgentError(
                    f"The {what} {path} is cut short or damaged. Delete it and fetch it again."
                ) from None


class _Cursor:
    def __init__(self, data: mmap.mmap) -> None:
        self.data, self.at = data, 8

    def header(self) -> Header:
        from gguf.constants import GGML_QUANT_SIZES, GGMLQuantizationType

        sizes = {int(kind): GGML_QUANT_SIZES[kind] for kind in GGMLQuantizationType}
        tensor_count, key_count = self.number("Q"), self.number("Q")
        metadata = {self.string(): self.value(self.number("I")) for _ in range(key_count)}
        tensors = []
        for _ in range(tensor_count):
            name, elements = self.string(), 1
            for _ in range(self.number("I")):
                elements *= self.number("Q")
            tensors.append((name, elements, self.number("I"), self.number("Q")))
        start = self.at + -self.at % (metadata.get("general.alignment") or 32)
        digest = hashlib.sha256()
        for name, elements, kind, offset in sorted(tensors):
            block, block_bytes = sizes.get(kind, (1, 0))
            end = start + offset + elements // block * block_bytes
            if end > len(self.data):
                raise EOFError
            if kind == _F32 and name.endswith("norm.weight"):
                digest.update(self.data[start + offset : end])
        return Header(metadata, digest.hexdigest())

    def number(self, code: str) -> Any:
        (value,) = struct.unpack_from("<" + code, self.data, self.at)
        self.at += struct.calcsize(code)
        return value

    def string(self) -> str:
        length = self.number("Q")
        self.at += length
        return self.data[self.at - length : self.at].decode(errors="replace")

    def value(self, kind: int) -> Any:
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self.number(_SCALARS[kind])
        kind, count = self.number("I"), self.number("Q")
        if kind != _STRING:
            self.at += count * struct.calcsize(_SCALARS[kind])
        for _ in range(count if kind == _STRING else 0):
            self.at += 8 + struct.unpack_from("<Q", self.data, self.at)[0]
        return None
