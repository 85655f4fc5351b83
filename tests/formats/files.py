"""Reads and writes in this process, which is far quicker than a command."""

from pathlib import Path

import numpy as np

from hdbgeo.formats.names import format_of
from hdbgeo.formats.read.points import read_points
from hdbgeo.formats.read.records import ReadOptions
from hdbgeo.formats.write.layers import write_layer
from hdbgeo.native.threads import running
from hdbgeo.rows import points_layer


def read(*sources, warnings=None, **options):
    """A source is a path, or a file's content."""
    paths = []
    for index, source in enumerate(sources):
        if not isinstance(source, Path):
            data, source = source, Path(f"input{index}")
            source.write_bytes(data if isinstance(data, bytes) else data.encode())
        paths.append(str(source))
    with running(2):
        return read_points(
            tuple(paths), ReadOptions(**options), ([] if warnings is None else warnings).append
        )


def write(points, name, warnings=None):
    labels = {"cluster": np.zeros(len(points.lat[points.usable]), int)}
    with running(2), open(name, "wb") as file:
        layer = points_layer("labeled", points, labels)
        write_layer(
            layer, format_of(name), name, file, ([] if warnings is None else warnings).append
        )
    return Path(name)


def positions(points):
    return [
        None if np.isnan(lat) else (round(lat, 6), round(lon, 6))
        for lat, lon in zip(points.lat.tolist(), points.lon.tolist(), strict=True)
    ]
