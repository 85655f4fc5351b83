"""The formats' names and file extensions. Light enough for `--help` to import."""

from pathlib import PurePath

# The first extension of each is the one that hdbgeo gives a file.
EXTENSIONS = {
    "geojson": (".geojson", ".json"),
    "geojsonseq": (".geojsonl", ".geojsons", ".geojsonseq", ".ndjson", ".jsonl"),
    "parquet": (".parquet", ".geoparquet", ".parq", ".pq"),
    "csv": (".csv",),
    "gpkg": (".gpkg",),
    "fgb": (".fgb",),
    "xlsx": (".xlsx",),
}
WITH_LAYERS = ("gpkg", "xlsx")  # several outputs may share one such file
ALIASES = {
    "geoparquet": "parquet",
    "geopackage": "gpkg",
    "flatgeobuf": "fgb",
    "geojsonl": "geojsonseq",
    "excel": "xlsx",
}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}


def split_name(path: str) -> tuple[str, str, str | None]:
    """A file's stem, its extension in lower case, and its compression."""
    name = PurePath(path)
    compression = COMPRESSIONS.get(name.suffix.lower())
    name = PurePath(name.stem) if compression else name
    return name.stem, name.suffix.lower(), compression


def format_of(path: str) -> str | None:
    extension = split_name(path)[1]
    return next((name for name, known in EXTENSIONS.items() if extension in known), None)
