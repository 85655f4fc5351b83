"""The map: one HTML file that holds its data, its script and the map library."""

import importlib.util
import re
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import shapely

from hdbgeo.arrays import Floats, Int32s, Int64s, Shapes

_BASEMAP_HOST = "https://tiles.openfreemap.org"
# The browser itself then refuses any other connection.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "worker-src blob:; img-src data: blob: {host}; connect-src data: blob: {host}"
)


class View(NamedTuple):
    """The stops at one eps."""

    lat: Floats
    lon: Floats
    size: Int64s
    radius_m: Floats
    noise: int
    labels: Int32s  # of the points that are shown


class Content(NamedTuple):
    parameters: dict[str, Any]
    views: dict[float, View]
    eps: float  # the run's own view, which alone has details and footprints
    details: dict[str, list[Any]]
    footprints: Shapes | None
    lat: Floats  # the points that are shown
    lon: Floats


def render(content: Content, basemap: bool) -> bytes:
    order, own_view = sorted(content.views), content.views[content.eps]
    outlines = [] if content.footprints is None else shapely.to_geojson(content.footprints)
    data = {
        "parameters": content.parameters,
        "own": order.index(content.eps),
        "views": [{"eps": eps, **content.views[eps]._asdict()} for eps in order],
        "details": content.details,
        "footprints": [msgspec.Raw(outline) for outline in outlines],
        "points": {"lat": content.lat, "lon": content.lon},
        "basemap": f"{_BASEMAP_HOST}/styles/positron" if basemap else None,
    }
    package = importlib.util.find_spec("maplibre")  # its files are all that is needed of it
    assert package and package.origin
    library, own = Path(package.origin).with_name("srcjs"), files("hdbgeo.render")
    parts = {
        "policy": _POLICY.format(host=_BASEMAP_HOST * basemap).encode(),
        "points": b"%d" % (own_view.noise + own_view.size.sum()),
        "library_css": (library / "maplibre-gl.css").read_bytes(),
        "library_js": (library / "maplibre-gl.js").read_bytes(),
        # Without "<", no text can end the element that holds it.
        "data": msgspec.json.encode(data, enc_hook=_as_list).replace(b"<", rb"\u003c"),
        "script": own.joinpath("map.js").read_bytes(),
    }
    template = own.joinpath("map.html").read_bytes()
    return re.sub(rb"\{\{(\w+)\}\}", lambda name: parts[name[1].decode()], template)


def _as_list(array: Floats | Int32s | Int64s) -> list[Any]:
    return (np.round(array, 7) if array.dtype.kind == "f" else array).tolist()
