"""GPX and KML. Each point is a row, and what is said of it becomes its cells."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pyarrow as pa

from hdbgeo.errors import InputError
from hdbgeo.positions.problems import Problem, problems_where
from hdbgeo.positions.records import RawPositions, RawTable
from hdbgeo.tables.columns import MOST_COLUMNS, MOST_DEPTH, Kind, field_of, free_name, table_of
from hdbgeo.tables.numbers import parse_numbers

Cells = dict[str, str]
# Longitude, latitude and height as written; None for a line or a polygon.
Coordinates = list[str] | None
Point = tuple[Coordinates, Cells]

_GPX_LAYERS = {"trkpt": "tracks", "wpt": "waypoints", "rtept": "routes"}
_KML_SHAPES = {"Point", "LineString", "LinearRing", "Polygon", "Model", "Track"}
_KML_LOOKS = {"Style", "StyleMap", "LookAt", "Camera", "Region", "MultiGeometry", "MultiTrack"}


def read_markup(data: bytes, layer: str | None) -> RawTable:
    if b"<!ENTITY" in data:  # which could blow a small file up to any size
        raise InputError("it is XML that defines entities, which neither GPX nor KML does")
    try:
        # The text is UTF-8 by now, whatever it declares.
        root = ElementTree.fromstring(data.lstrip(), ElementTree.XMLParser(encoding="utf-8"))
    except ElementTree.ParseError as error:
        raise InputError(f"its XML is truncated or malformed: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("gpx", "kml", "Document"):
        raise InputError(f"it is XML or HTML with the root <{root.tag[:40]}>, not GPX or KML")
    try:
        points = list(_gpx_points(root) if root.tag == "gpx" else _kml_points(root, {}))
    except RecursionError:
        raise InputError(f"it nests elements more than {MOST_DEPTH} deep") from None
    layers = list(dict.fromkeys(cells.get("layer", "") for _, cells in points))
    if layer is not None and len(layers) > 1:
        if layer not in layers:
            raise InputError(
                f"choose one of its layers with --layer: {', '.join(map(repr, layers))}"
            )
        points = [point for point in points if point[1].get("layer") == layer]
    return _table_of(points)


def _gpx_points(root: Element) -> Iterator[Point]:
    def point(element: Element, context: Cells) -> Point:
        cells = _leaves(element, {"layer": _GPX_LAYERS[element.tag], **context})
        return [element.get("lon", ""), element.get("lat", ""), cells.pop("ele", "")], cells

    for element in root.iterfind("wpt"):
        yield point(element, {})
    for tag, word in ("rte", "route"), ("trk", "track"):
        for number, line in enumerate(root.iterfind(tag), 1):
            context = {word: line.findtext("name") or str(number)}
            for element in line.iterfind("rtept"):
                yield point(element, context)
            for segment, part in enumerate(line.iterfind("trkseg"), 1):
                for element in part.iterfind("trkpt"):
                    yield point(element, {**context, "segment": str(segment)})


def _kml_points(container: Element, context: Cells) -> Iterator[Point]:
    """A placemark's layer is its folder."""
    for child in container:
        if child.tag == "Placemark":
            yield from _placemark_points(child, context)
        elif child.tag in ("Folder", "Document"):
            name = child.findtext("name") if child.tag == "Folder" else None
            yield from _kml_points(child, {"layer": name} if name else context)


def _placemark_points(placemark: Element, context: Cells) -> Iterator[Point]:
    cells = _leaves(placemark, dict(context))
    shapes = [shape for shape in placemark.iter() if shape.tag in _KML_SHAPES]
    tracks, points = ([s for s in shapes if s.tag == tag] for tag in ("Track", "Point"))
    for track in tracks:
        series = {"when": track.findall("when")}
        series |= {s.get("name", ""): s.findall("value") for s in track.iter("SimpleArrayData")}
        for index, place in enumerate(track.iterfind("coord")):
            own = {key: v[index].text or "" for key, v in series.items() if index < len(v)}
            yield (place.text or "").split(), cells | own
    if len(points) == 1:  # any other shape is then what the point stands for
        yield re.split(r"\s*,\s*", points[0].findtext("coordinates", "").strip()), cells
    elif not tracks:
        yield None if shapes else [], cells


def _leaves(element: Element, cells: Cells) -> Cells:
    """Adds the text of all that is below this element, by its tag or its given name."""
    for child in element:
        if child.tag in _KML_SHAPES or child.tag in _KML_LOOKS:
            continue
        if child.tag != "Data" and len(child):
            _leaves(child, cells)
            continue
        text = child.findtext("value", "") if child.tag == "Data" else child.text
        name = child.get("name", child.tag)
        name = free_name(name, cells.__contains__) if name in cells else name
        cells[name] = (text or child.get("href", "")).strip()
    return cells


def _table_of(points: list[Point]) -> RawTable:
    names = list(dict.fromkeys(name for _, cells in points for name in cells))
    if len(names) > MOST_COLUMNS:
        raise InputError(f"it has more than {MOST_COLUMNS:,} different tags")
    columns = [
        (field_of(name, Kind.CELL), pa.array([cells.get(name) for _, cells in points], pa.string()))
        for name in names
    ]
    padded = [[*(place or []), "", "", ""] for place, _ in points]
    (x, no_x), (y, no_y), (z, no_z) = (
        parse_numbers(pa.array([place[axis] for place in padded], pa.string()), Kind.CELL)
        for axis in range(3)
    )
    is_shape = np.array([place is None for place, _ in points], bool)
    problem = problems_where((is_shape, Problem.NOT_A_POINT), (no_x & no_y, Problem.EMPTY))
    positions = RawPositions(x, y, problem, None if no_z.all() else z)
    return RawTable(table_of(columns, len(points)), positions)
