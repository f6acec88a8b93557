"""Reading a skops file as data. Nothing that it names is imported or built."""

import io
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from energy_tune.models.regressors.convert import StoredObject

SCHEMA_FILE = "schema.json"
NONE_NODE = {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode", "content": "null"}


def read_archive(path: Path) -> Any:
    """Return what was stored, with a `StoredObject` in place of each object."""
    with ZipFile(path) as archive:
        return _decode_node(json.loads(archive.read(SCHEMA_FILE)), archive)


def copy_without_types(path: Path, type_names: Collection[str]) -> bytes:
    """Return the file with each object of these types replaced by its attributes, or by None."""

    def replace_node(node: dict[str, Any]) -> dict[str, Any]:
        if f"{node.get('__module__')}.{node.get('__class__')}" not in type_names:
            return node
        return node["content"] if node["__loader__"] == "ObjectNode" and "content" in node else NONE_NODE

    copy = io.BytesIO()
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == SCHEMA_FILE:
                content = json.dumps(json.loads(content, object_hook=replace_node)).encode()
            target.writestr(name, content)
    return copy.getvalue()


def _decode_node(node: dict[str, Any], archive: ZipFile) -> Any:
    match node:
        case {"__loader__": "JsonNode", "content": text}:
            return json.loads(text)
        case {"__loader__": "NdArrayNode", "type": "numpy", "file": name}:
            return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)[()]
        case {"__loader__": "ListNode" | "TupleNode" | "NdArrayNode", "content": list(items)}:
            return [_decode_node(item, archive) for item in items]
        case {"__loader__": "DictNode", "content": dict(items)}:
            return {key: _decode_node(item, archive) for key, item in items.items()}
    has_state = node["__loader__"] in ("ObjectNode", "TreeNode") and "content" in node
    state = _decode_node(node["content"], archive) if has_state else None
    return StoredObject(f"{node['__module__']}.{node['__class__']}", state)
