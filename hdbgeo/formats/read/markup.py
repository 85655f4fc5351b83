"""GPX and KML. Each point is a row, and what is said of it becomes its cells."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pyarrow as pa

from hdbgeo.errors import InputError, ignore
from hdbgeo.positions.problems import Problem, problems_where
from hdbgeo.positions.records import RawPositions, RawTable, join_raw
from hdbgeo.tables.columns import MOST_COLUMNS, MOST_DEPTH, Kind, field_of, free_name, table_of
from hdbgeo.tables.numbers import parse_numbers
from hdbgeo.tables.stacking import stack

Cells = dict[str, str]
# Longitude, latitude and height as written; None for a line or a polygon.
Coordinates = list[str] | None
Point = tuple[Coordinates, Cells]

_GPX_LAYERS = {"trkpt": "tracks", "wpt": "waypoints", "rtept": "routes"}
_KML_SHAPES = {"Point", "LineString", "LinearRing", "Polygon", "Model", "Track"}
_KML_LOOKS = {"Style", "StyleMap", "LookAt", "Camera", "Region", "MultiGeometry", "MultiTrack"}
_KML_ROOTS = "kml", "Document", "Folder"
_BATCH = 20_000


def read_markup(data: bytes, layer: str | None) -> RawTable:
    if b"<!ENTITY" in data:  # which could blow a small file up to any size
        raise InputError("it is XML that defines entities, which neither GPX nor KML does")
    layers: dict[str, None] = {}
    tables: list[pa.Table] = []
    parts, points = [], _points(data)
    while (batch := list(islice(points, _BATCH))) or not tables:
        layers |= dict.fromkeys(cells.get("layer", "") for _, cells in batch)
        table, positions = _table_of([p for p in batch if layer in (None, p[1].get("layer", ""))])
        tables.append(table)
        parts.append(positions)
    if layer is not None and layers and layer not in layers:
        if len(layers) == 1:  # so --layer is meant for another input
            return read_markup(data, None)
        raise InputError(f"choose one of its layers with --layer: {', '.join(map(repr, layers))}")
    if not layers and b"NetworkLink>" in data:
        raise InputError("it only links to other files, and hdbgeo follows no link. Name those")
    return RawTable(stack(tables, ignore), join_raw(parts))


def _points(data: bytes) -> Iterator[Point]:
    """Each element is let go once it is read: a whole tree takes 15 times the file's size."""
    above: list[Element] = []
    counts = Counter[str]()  # of the routes, the tracks, and the current track's segments
    # The text is UTF-8 by now, whatever it declares.
    parser = ElementTree.XMLParser(encoding="utf-8")
    try:
        for event, element in ElementTree.iterparse(
            io.BytesIO(data.lstrip()), ("start", "end"), parser
        ):
            if event == "start":
                tag = element.tag = element.tag.rpartition("}")[2]
                if not above and tag not in ("gpx", *_KML_ROOTS):
                    raise InputError(
                        f"it is XML or HTML with the root <{tag[:40]}>, not GPX or KML"
                    )
                if len(above) == MOST_DEPTH:
                    raise InputError(f"it nests elements more than {MOST_DEPTH} deep")
                if tag in ("rte", "trk", "trkseg"):
                    counts[tag] += 1
                    counts["trkseg"] *= tag == "trkseg"
                above.append(element)
                continue
            above.pop()
            if element.tag in _GPX_LAYERS:
                yield _gpx_point(element, above, counts)
                above[-1].remove(element)
            elif element.tag == "Placemark":  # whose layer is its folder
                names = (each.findtext("name") for each in reversed(above) if each.tag == "Folder")
                folder = next(filter(None, names), None)
                yield from _placemark_points(element, {"layer": folder} if folder else {})
                above[-1].remove(element)
    except ElementTree.ParseError as error:
        raise InputError(f"its XML is truncated or malformed: {error}") from None


def _gpx_point(element: Element, above: list[Element], counts: Counter[str]) -> Point:
    cells = {"layer": _GPX_LAYERS[element.tag]}
    for each in above:
        if each.tag == "trkseg":
            cells["segment"] = str(counts["trkseg"])
        elif each.tag in ("rte", "trk"):
            word = "route" if each.tag == "rte" else "track"
            cells[word] = each.findtext("name") or str(counts[each.tag])
    _leaves(element, cells)
    return [element.get("lon", ""), element.get("lat", ""), cells.pop("ele", "")], cells


def _placemark_points(placemark: Element, context: Cells) -> Iterator[Point]:
    cells = _leaves(placemark, context)
    shapes = [shape for shape in placemark.iter() if shape.tag in _KML_SHAPES]
    tracks, points = ([s for s in shapes if s.tag == tag] for tag in ("Track", "Point"))
    for track in tracks:
        series = {"when": track.findall("when")}
        series |= {s.get("name", ""): s.findall("value") for s in track.iter("SimpleArrayData")}
        for index, place in enumerate(track.iterfind("coord")):
            own = {key: v[index].text or "" for key, v in series.items() if index < len(v)}
            yield (place.text or "").split(), cells | own
    if len(points) == 1:  # any other shape is then what the point stands for
        text = points[0].findtext("coordinates", "").strip()
        numbers = re.split(r"\s*,\s*", text.rstrip(","))
        yield numbers if len(numbers) <= 3 else [text], cells  # decimal commas make it unreadable
    elif not tracks:
        yield None if shapes else [], cells


def _leaves(element: Element, cells: Cells) -> Cells:
    """Adds the text of all that is below this element, by its tag or its given name."""
    for child in element:
        if child.tag in _KML_SHAPES or child.tag in _KML_LOOKS:
            continue
        if child.tag == "Data":
            text = child.findtext("value", "")
        elif len(child) and child.tag != "description":  # which may have HTML in it
            _leaves(child, cells)
            if not (text := child.get("href", "")):
                continue
        else:
            text = "".join(child.itertext()) or child.get("href", "")
        name = child.get("name", child.tag)
        name = free_name(name, cells.__contains__) if name in cells else name
        cells[name] = text.strip()
    return cells


def _table_of(points: list[Point]) -> tuple[pa.Table, RawPositions]:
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
    return table_of(columns, len(points)), positions
