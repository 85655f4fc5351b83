"""Finds the list of rows in JSON that wraps it, as in {"data": {"bikes": [...]}}."""

from collections.abc import Callable, Iterator

import msgspec
from msgspec import Raw

from hdbgeo.errors import InputError

Path = tuple[str, ...]
_SAMPLE = 200
_MOST_NESTING = 6

_as_object = msgspec.json.Decoder(dict[str, Raw]).decode
_as_list = msgspec.json.Decoder(list[Raw]).decode


def find_path(texts: list[Raw], layer: str | None, are_rows: Callable[[list[Raw]], bool]) -> Path:
    """The keys that lead from these texts to the rows; none if they are the rows themselves."""
    objects = _spread(texts)
    if layer is None and len(texts) > 1 and are_rows(objects):
        return ()
    lists = dict(_lists(objects, (), are_rows))
    for path in lists:
        if layer == ".".join(path):
            return path
    paths = [path for path, has_positions in lists.items() if has_positions]
    if len(paths) > 1:
        shown = ", ".join(repr(".".join(path)) for path in paths[:20])
        raise InputError(f"it has several lists of positions. Choose one with --layer: {shown}")
    if paths or are_rows(objects):
        return paths[0] if paths else ()
    # An empty feed has no rows. Otherwise, let the error list the columns of the likely rows.
    return max(lists, key=len, default=()) if len(texts) == 1 else ()


def _lists(
    objects: list[Raw], path: Path, are_rows: Callable[[list[Raw]], bool]
) -> Iterator[tuple[Path, bool]]:
    """The path of each list of objects, and whether those have positions."""
    by_key: dict[str, list[Raw]] = {}
    for members in map(_as_object, objects if len(path) < _MOST_NESTING else []):
        for key, value in members.items():
            by_key.setdefault(key, []).append(value)
    for key, values in by_key.items():
        lists = [_as_list(value) for value in values if _opens(value, b"[")]
        elements = [element for each in lists for element in _spread(each)]
        rows = _spread(elements)
        has_positions = bool(rows) and are_rows(rows)
        if rows or (lists and not any(lists)):
            yield (*path, key), has_positions
        if not has_positions:
            yield from _lists(rows or _spread(values), (*path, key), are_rows)


def rows_at(texts: list[Raw], path: Path) -> tuple[list[Raw], list[Raw] | None]:
    """The rows; and if they come from several lists, an object for each with what wraps it."""
    rows: list[Raw] = []
    wrappers: list[Raw] = []

    def descend(text: Raw, depth: int, above: dict[str, Raw]) -> None:
        if _opens(text, b"[") and depth == len(path):
            inner = _as_list(text)
            rows.extend(inner)
            wrappers.extend([Raw(msgspec.json.encode(above))] * len(inner))
        elif _opens(text, b"["):
            for element in _as_list(text):
                descend(element, depth, above)
        elif _opens(text, b"{") and depth < len(path):
            members = _as_object(text)
            below = members.pop(path[depth], Raw(b"null"))
            prefix = "".join(key + "." for key in path[:depth])
            own = {prefix + key: value for key, value in members.items() if not _opens(value, b"[")}
            descend(below, depth + 1, above | own)

    for text in texts:
        descend(text, 0, {})
    return rows, wrappers if wrappers and wrappers[0] is not wrappers[-1] else None


def _spread(texts: list[Raw]) -> list[Raw]:
    """Some of the objects among these, from all over."""
    return [text for text in texts[:: 1 + len(texts) // _SAMPLE] if _opens(text, b"{")]


def _opens(text: Raw, bracket: bytes) -> bool:
    return memoryview(text)[:1] == bracket
