"""Opens an input, and picks its reader by what it holds rather than by its name."""

import os
import re
import sys
from pathlib import Path

import pyarrow as pa
from charset_normalizer import from_bytes

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Warn
from hdbgeo.formats.names import EXTENSIONS, format_of
from hdbgeo.formats.read.records import Loaded, ReadOptions

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is taken
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_PARQUET = b"PAR1"
_GDAL = re.compile(rb"SQLite format 3\0|fgb.fgb.{1,8}\0|\0\0\x27\x0a\0", re.DOTALL)
# JSON, even behind a comment or a code fence, so that the message is about that.
_JSON = re.compile(rb"""(?:[\s\x1e]|(?://|/\*|```|#).*+)*+(?:\{\s*(?:["'}/]|$)|\[\s*[\[{\]])""")
_UNSUPPORTED = {
    b"PK\x03\x04": "a zip archive or an Excel workbook: unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook: save it as CSV",
    b"BZh9": "compressed with bzip2: unpack it, or use gzip or zstd",
    b"\xfd7zXZ": "compressed with xz: unpack it, or use gzip or zstd",
    b"<": "XML or HTML, which hdbgeo does not read: convert it to CSV or GeoJSON",
}


def files_of(source: str) -> list[str]:
    """The source itself, or a folder's Parquet files in name order."""
    if source == "-" or not os.path.isdir(source):
        return [source]
    files = [
        str(path)
        for path in sorted(Path(source).rglob("*"))
        if path.suffix.lower() in ("", *EXTENSIONS["parquet"])
        and not any(part.startswith((".", "_")) for part in path.relative_to(source).parts)
        and path.is_file()
        and (path.suffix or is_parquet(str(path)))
    ]
    if not files:
        raise InputError(
            f"{source}: the folder holds no Parquet files. Name other files one by one"
        )
    return files


def is_parquet(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_PARQUET)) == _PARQUET


def load(path: str, options: ReadOptions, warn: Warn, row_groups: range | None = None) -> Loaded:
    """Readers are imported only when they are needed, because each brings its libraries."""
    if path == "-" and sys.stdin is None:
        raise InputError("it is closed")
    with open(sys.stdin.fileno() if path == "-" else path, "rb", 0, closefd=path != "-") as file:
        head = os.pread(file.fileno(), 16, 0) if path != "-" and file.seekable() else b""
        if head.startswith(_PARQUET):
            from hdbgeo.formats.read.parquet import read_parquet

            return read_parquet(pa.OSFile(os.fsencode(path)), warn, row_groups)
        if _GDAL.match(head):
            from hdbgeo.formats.read.gdal import read_gdal

            return read_gdal(path, options, warn)
        data = _decompress(file.read())

    if data.startswith(_PARQUET):
        from hdbgeo.formats.read.parquet import read_parquet

        return read_parquet(pa.BufferReader(data), warn, None)
    if _GDAL.match(data):
        raise InputError("GeoPackage, Shapefile and FlatGeobuf are read only from plain files")
    for magic, what in _UNSUPPORTED.items():
        if data.startswith(magic):
            raise InputError(f"it is {what}")
    if path.lower().endswith(".dbf"):
        raise InputError("it is a part of a Shapefile: name the .shp file")
    if format_of(path) in ("parquet", "gpkg", "fgb"):
        raise InputError(f"it is not the {format_of(path)} file that its name says, or is damaged")

    data, remarks = _to_utf8(data, options.encoding)
    if re.fullmatch(rb"\s*+", data):
        warn(f"{display_name(path)} is empty")
        return Loaded(pa.table({}))
    if _JSON.match(data):
        from hdbgeo.formats.read.geojson import read_geojson

        loaded = read_geojson(data)
    else:
        from hdbgeo.formats.read.delimited import read_delimited

        loaded = read_delimited(data, options)
    return loaded._replace(remarks=(*remarks, *loaded.remarks))


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def _decompress(data: bytes) -> bytes:
    for magic, codec in _COMPRESSIONS.items():
        if data.startswith(magic):
            try:
                return pa.input_stream(pa.py_buffer(data), compression=codec).read()
            except OSError as error:
                raise InputError(f"its {codec} data is truncated or damaged ({error})") from None
    return data


def _to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    if encoding is None:
        # The library's own ranking takes some UTF-8, such as "€5", for Windows-1252.
        fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
        names = {name for match in fits for name in match.could_be_from_charset}
        encoding = next((name for name in _ENCODINGS if name in names), "utf_8")
        if encoding in names and encoding == "utf_8":
            return _without_marks(data), ()
    try:
        return _without_marks(data.decode(encoding).encode()), (f"encoding {encoding}",)
    except UnicodeError as error:
        raise InputError(f"it is not readable text ({error}). Name its --encoding") from None


def _without_marks(text: bytes) -> bytes:
    return text.removeprefix("\ufeff".encode()).removesuffix(b"\x1a")
