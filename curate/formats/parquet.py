"""The cells of a Parquet file, with the names of Hugging Face's classes."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from curate.archives.shards import Shard
from curate.formats.grids import Budget, Grid, cell_text
from data_manifests.errors import CurateError


def parquet_grid(path: Path, file: IO[bytes]) -> tuple[Grid, tuple[str, ...]]:
    """The rows, under their headings as line 1, and the headings of the columns of pictures.

    A picture's cell is its path inside the file. The pictures themselves are not read.
    """
    try:
        shard = Shard(path, file)
        metadata, schema = shard.parquet.metadata, shard.parquet.schema_arrow
        wanted = [each.name for each in schema if _holds_text_or_numbers(each.type)]
        if shard.cells:  # A shard's embeddings are no labels, and would soon pass the limit.
            wanted = [name for name in wanted if not _is_vector(schema.field(name).type)]
        inner = dict(_inner_leaves(shard))
        declared, budget = Budget(path), Budget(path)
        declared.spend(metadata.num_rows)
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                if (leaf := chunk.path_in_schema) in inner or leaf.partition(".list.")[0] in wanted:
                    declared.spend(cells=chunk.num_values, size=chunk.total_uncompressed_size)
        # As dictionaries, strings are held once however many rows repeat them.
        leaves = [column.path for column in shard.parquet.schema]
        parts = pq.ParquetFile(file, read_dictionary=leaves, pre_buffer=False)
        columns = {name: shard.cells.get(name, []) for name in schema.names}
        for name in inner.values():  # A struct gives way to its fields.
            if (struct := name.partition(".")[0]) not in wanted:
                columns.pop(struct, None)
        info = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {})
        classes = dict(_class_names(info.get("features", {})))
        for number in range(metadata.num_row_groups):
            part = parts.read_row_group(number, columns=wanted)
            for name in wanted:
                for chunk in part[name].chunks:
                    columns[name] += _texts(chunk, budget, classes.get(name, {}))
            for leaf, name in inner.items():
                for chunk in parts.read_row_group(number, columns=[leaf]).column(0).chunks:
                    texts = _texts(chunk, budget, classes.get(name, {}))
                    columns.setdefault(name, []).extend(texts)
    except (pa.ArrowException, OSError, ValueError, LookupError, OverflowError) as error:
        raise CurateError(f"{path} is a damaged Parquet file. Fetch or write it again.") from error
    rows = [list(columns), *map(list, zip_longest(*columns.values(), fillvalue=""))]
    grid = [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
    return grid, tuple(shard.cells)


def _inner_leaves(shard: Shard) -> Iterator[tuple[str, str]]:
    """The text and numbers inside structs: each field's path, and a heading such as `face.age`."""
    names = shard.parquet.schema_arrow.names
    for leaf in shard.parquet.schema:
        heading = re.sub(r"\.list\.(element|item)\b", "", leaf.path)
        if heading in names or heading.partition(".")[0] in shard.cells or ".key_value." in heading:
            continue
        is_bytes = "BYTE_ARRAY" in leaf.physical_type and leaf.logical_type.type == "NONE"
        most_lists = 0 if leaf.physical_type in ("FLOAT", "DOUBLE") and shard.cells else 1
        if not is_bytes and leaf.max_repetition_level <= most_lists:
            yield leaf.path, heading


def _class_names(kind: Any, heading: str = "") -> Iterator[tuple[str, dict[str, str]]]:
    """Hugging Face stores a class as its number, or -1 for none, and the names beside the data."""
    if isinstance(kind, list) and kind:
        yield from _class_names(kind[0], heading)
    elif not isinstance(kind, dict):
        return
    elif heading and isinstance(names := kind.get("names"), list):
        yield heading, {"-1": ""} | {str(number): name for number, name in enumerate(names)}
    elif "_type" in kind or "feature" in kind:
        yield from _class_names(kind.get("feature"), heading)
    else:
        for name, inner in kind.items():
            yield from _class_names(inner, f"{heading}.{name}" if heading else name)


def _is_vector(kind: Any) -> bool:
    return types.is_nested(kind) and types.is_floating(kind.value_type)


def _holds_text_or_numbers(kind: Any) -> bool:
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        kind = kind.value_type
    is_bytes = types.is_binary(kind) or types.is_large_binary(kind)
    return not (is_bytes or types.is_fixed_size_binary(kind) or types.is_nested(kind))


def _texts(array: Any, budget: Budget, names: Mapping[str, str]) -> Iterator[str]:
    """An Arrow array's values as text. The items of a list are joined by commas."""
    if types.is_dictionary(array.type):
        values = [cell_text(value) for value in array.dictionary.to_pylist()]
        texts = ["" if index is None else values[index] for index in array.indices.to_pylist()]
    elif types.is_struct(array.type):  # Only one of its fields was read.
        return _texts(array.flatten()[0], budget, names)
    elif types.is_nested(array.type):
        items = _texts(array.flatten(), budget, names)
        return (", ".join(islice(items, n or 0)) for n in array.value_lengths().to_pylist())
    else:
        texts = [cell_text(value) for value in array.to_pylist()]
    budget.spend(size=sum(map(len, texts)))
    return (names.get(text, text) for text in texts)
