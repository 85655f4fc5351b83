"""A layer as Arrow batches with a WKB geometry, for the binary formats."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Shapes
from hdbgeo.formats.write.records import Layer, in_batches
from hdbgeo.native.threads import parallel
from hdbgeo.positions.geometries import WKB_POINT
from hdbgeo.positions.records import Positions
from hdbgeo.tables.columns import columns_of, kind_of, whole
from hdbgeo.tables.typed import native_type, to_type

GEOMETRY = "geometry"


def native_schema(table: pa.Table) -> pa.Schema:
    types = parallel(lambda pair: native_type(pair[1], kind_of(pair[0])), columns_of(table))
    return pa.schema(zip(table.column_names, types, strict=True))


def typed_batches(
    layer: Layer, schema: pa.Schema, scale: int = 1, all_raised: bool = False
) -> Iterator[pa.RecordBatch]:
    """Batches with the schema's columns, null if the table lacks them, and then the geometry."""

    def convert(batch: Layer) -> pa.RecordBatch:
        present = {field.name: (field, column) for field, column in columns_of(batch.table)}
        arrays = [
            to_type(whole(present[wanted.name][1]), kind_of(present[wanted.name][0]), wanted.type)
            if wanted.name in present
            else pa.nulls(batch.table.num_rows, wanted.type)
            for wanted in schema
        ]
        shapes = [] if batch.geometry is None else [_to_wkb(batch.geometry, all_raised)]
        return pa.record_batch([*arrays, *shapes], with_geometry(schema, layer))

    return in_batches(layer, convert, scale)


def with_geometry(schema: pa.Schema, layer: Layer) -> pa.Schema:
    return schema if layer.geometry is None else schema.append(pa.field(GEOMETRY, pa.binary()))


def geometry_types(shapes: Positions | Shapes | None) -> list[str]:
    if shapes is None:
        return []
    if not isinstance(shapes, Positions):
        import shapely

        examples = np.unique(shapely.get_type_id(shapes), return_index=True)[1]
        return sorted(shape.geom_type for shape in shapes[examples])
    if shapes.height is None:
        return ["Point"]
    has_height = np.isfinite(shapes.height[~np.isnan(shapes.lat)])
    return ["Point"] * (not has_height.all()) + ["Point Z"] * bool(has_height.any())


def _to_wkb(shapes: Positions | Shapes, all_raised: bool) -> pa.Array:
    if isinstance(shapes, Positions) and shapes.height is None:
        points = np.empty(len(shapes.lat), WKB_POINT)
        points["order"], points["type"], points["x"], points["y"] = 1, 1, shapes.lon, shapes.lat
        valid = pa.array(~np.isnan(shapes.lat)).buffers()[1]
        buffers = [valid, pa.py_buffer(points.view(np.uint8))]
        return pa.Array.from_buffers(pa.binary(points.itemsize), len(points), buffers).cast(
            pa.binary()
        )

    import shapely

    if isinstance(shapes, Positions):
        lat, lon, height = shapes
        assert height is not None
        flat, raised = shapely.points(lon, lat), shapely.points(lon, lat, height)
        shapes = np.where(
            np.isnan(lat), np.array(None), np.where(np.isfinite(height) | all_raised, raised, flat)
        )
    return pa.array(shapely.to_wkb(shapes, flavor="iso"), pa.binary())
