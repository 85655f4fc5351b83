"""GeoParquet 1.1, with WKB geometry."""

import json
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hdbgeo.errors import Warn
from hdbgeo.formats.write.arrow import (
    GEOMETRY,
    geometry_types,
    native_schema,
    typed_batches,
    with_geometry,
)
from hdbgeo.formats.write.records import Layer, flat_table

_BATCHES_PER_ROW_GROUP = 4


def write_parquet(
    layer: Layer, file: BinaryIO, warn: Warn, schema: pa.Schema | None = None
) -> None:
    """A `schema` makes the files of one folder alike."""
    layer = layer._replace(table=flat_table(layer.table, [GEOMETRY]))
    schema = schema or native_schema(layer.table)
    # Without a "crs", the system is WGS 84.
    column = {"encoding": "WKB", "geometry_types": geometry_types(layer.geometry)}
    geo = {"version": "1.1.0", "primary_column": GEOMETRY, "columns": {GEOMETRY: column}}
    batches = typed_batches(layer, schema, _BATCHES_PER_ROW_GROUP)
    first = next(batches, None)
    with pq.ParquetWriter(
        file,
        with_geometry(schema, layer).with_metadata(
            {} if layer.geometry is None else {"geo": json.dumps(geo)}
        ),
        use_dictionary=_repetitive(first) if first else False,
        write_statistics=schema.names,
    ) as writer:
        for batch in chain([first] if first else [], batches):
            writer.write_batch(batch)


def _repetitive(batch: pa.RecordBatch) -> list[str]:
    """The columns that a dictionary shrinks. Trying one on the others doubles the time to write."""
    sample = batch.slice(0, 4096)
    return [
        field.name
        for field, column in zip(sample.schema, sample.columns, strict=True)
        if pa.types.is_dictionary(field.type)
        or (
            (pa.types.is_primitive(field.type) or field.type in (pa.string(), pa.large_string()))
            and 4 * len(pc.unique(column)) < len(column)
        )
    ]
