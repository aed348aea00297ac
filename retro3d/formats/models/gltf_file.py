"""Open a glTF or GLB file, and decode the arrays in its buffers."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.models.parts import UnsupportedError
from retro3d.formats.models.resources import Resources
from retro3d.formats.source import UnreadableError, read_bytes

Json = dict[str, Any]
_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPRESSIONS = "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"
#: How the names begin of the extensions that are read, or that change only the lighting.
_KNOWN_EXTENSIONS = (
    *("KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_lights_punctual", "KHR_materials_"),
    *("KHR_texture_transform", "KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif"),
)


class GltfFile:
    """A GltfFile holds a file's JSON tree, and follows the indices in it."""

    def __init__(self, path: Path, resources: Resources) -> None:
        self.tree, self._chunk = _parse_container(read_bytes(path, limits.MODEL_BYTES))
        self.resources = resources
        self._buffers: dict[int, memoryview] = {}
        self._arrays: dict[int, NDArray[Any]] = {}
        self._bytes_left, self._numbers_left = limits.MODEL_BYTES, limits.MODEL_NUMBERS
        if not str(self.tree["asset"]["version"]).startswith("2"):
            raise UnsupportedError("is glTF 1; export it as glTF 2")
        for name in self.tree.get("extensionsRequired", ()):
            if name in _COMPRESSIONS:
                raise UnsupportedError(f"is compressed with {name}; export it without compression")
            if not name.startswith(_KNOWN_EXTENSIONS):
                raise UnsupportedError(f"needs the extension {shorten(name)}; export it without")

    def item(self, kind: str, index: int) -> Json:
        """Return an entry of one of the file's lists, such as "meshes"."""
        if not 0 <= index < len(self.tree.get(kind, ())):
            raise ValueError(f"it names number {index} of its {kind}, which is not there")
        return self.tree[kind][index]

    def count(self, accessor: int) -> int:
        """Return how many rows an accessor has, without decoding it."""
        if (count := self.item("accessors", accessor)["count"]) < 0:
            raise ValueError("an accessor has a negative count")
        return count

    def array(self, accessor: int) -> NDArray[Any]:
        """Return an accessor's (count, width) numbers as they are stored. Do not change them."""
        if accessor not in self._arrays:
            self._arrays[accessor] = self._decode(self.item("accessors", accessor))
        return self._arrays[accessor]

    def floats(self, accessor: int) -> NDArray[np.float32]:
        """Return an accessor's numbers as floats. Normalized integers span 0 or -1 to 1."""
        values = self.array(accessor)
        if values.dtype.kind != "f" and self.item("accessors", accessor).get("normalized"):
            values = np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values.astype(np.float32, copy=False)

    def view(self, index: int) -> memoryview:
        """Return the bytes of a buffer view."""
        view = self.item("bufferViews", index)
        if (buffer := view["buffer"]) not in self._buffers:
            self._buffers[buffer] = memoryview(self._load(self.item("buffers", buffer).get("uri")))
        return self._buffers[buffer][view.get("byteOffset", 0) :][: view["byteLength"]]

    def _load(self, uri: str | None) -> bytes:
        if uri is None:
            return self._chunk
        if uri.startswith("data:"):
            return decode_data_uri(uri)
        try:
            path = self.resources.find(unquote(uri))
        except UnreadableError as error:
            cause = f"needs the file '{shorten(uri)}', which {error.cause}"
            raise UnsupportedError(cause) from None
        data = read_bytes(path, self._bytes_left)
        self._bytes_left -= len(data)
        return data

    def _decode(self, accessor: Json) -> NDArray[Any]:
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        values = self._rows(accessor, accessor["componentType"], count, width)
        if sparse := accessor.get("sparse"):  # It lists the rows that differ.
            changed, indices = sparse["count"], sparse["indices"]
            rows = self._rows(indices, indices["componentType"], changed, 1)[:, 0]
            values = values.copy()
            values[rows] = self._rows(sparse["values"], accessor["componentType"], changed, width)
        return values

    def _rows(self, source: Json, component_type: int, count: int, width: int) -> NDArray[Any]:
        """Return a table that lies in a buffer view, or zeros if the source names none."""
        self._numbers_left -= count * width
        check_numbers(limits.MODEL_NUMBERS - self._numbers_left)
        dtype = np.dtype(_DTYPES[component_type])
        if "bufferView" not in source or count <= 0:
            return np.zeros((count, width), dtype)
        data, start = self.view(source["bufferView"]), source.get("byteOffset", 0)
        row_bytes = width * dtype.itemsize
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or row_bytes
        if min(start, stride) < 0 or start + (count - 1) * stride + row_bytes > len(data):
            raise ValueError("an accessor runs past the end of its buffer")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))


def check_numbers(count: int) -> None:
    if count > limits.MODEL_NUMBERS:
        raise UnsupportedError(
            f"unpacks to more than the limit of {limits.MODEL_NUMBERS:,} numbers"
        )


def decode_data_uri(uri: str) -> bytes:
    return base64.b64decode(uri.partition(",")[2])


def _parse_container(data: bytes) -> tuple[Json, bytes]:
    """Return the JSON, and the binary chunk if the file is a GLB."""
    if not data.startswith(b"glTF"):
        if b"{" not in data[:64]:
            raise UnsupportedError("is not a glTF or GLB file, in spite of its name")
        return json.loads(data), b""
    version, length, json_length = struct.unpack_from("<3I", data, 4)
    if version == 2 and length > len(data):
        raise ValueError(f"it is cut off after {len(data):,} of {length:,} bytes")
    tree = json.loads(data[20 : 20 + json_length].rstrip(b"\0"))
    return tree, data[28 + json_length :]
