"""Bytes to UTF-8."""

import codecs
import contextlib
import io
import re
from itertools import islice

import pyarrow as pa

from hdbgeo.errors import InputError, Warn

_WORDS = re.compile(rb"[A-Za-z ]{0,30}[\x80-\xff][A-Za-z \x80-\xff\0]{0,200}")
_SAMPLE_LINES = 2000


def to_utf8(data: bytes, encoding: str | None, warn: Warn) -> tuple[bytes, tuple[str, ...]]:
    """The text, and a remark on its encoding if that is not UTF-8."""
    remarks: tuple[str, ...] = ()
    if encoding or not is_utf8(data):
        name = encoding or _stated_encoding(data) or encoding_of(data)
        try:
            text = data.decode(name)
        except UnicodeDecodeError as error:
            line = 1 + data[: error.start].decode(name, "replace").count("\n")
            if encoding:
                raise InputError(f"line {line} is not {name} text ({error.reason})") from None
            warn(f"line {line} has bytes that are no {name} text. Such bytes are read as \ufffd")
            text = data.decode(name, "replace")
        data, remarks = text.encode(errors="replace"), (f"encoding {name}",)
    return data.removeprefix("\ufeff".encode()).removesuffix(b"\x1a"), remarks


def _stated_encoding(data: bytes) -> str | None:
    """By a byte order mark, or by XML's first line. Many programs claim UTF-8 there wrongly."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if declared := re.match(rb"""(?i)\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", data):
        with contextlib.suppress(LookupError, UnicodeError):
            data.decode(declared[1].decode())
            return declared[1].decode()
    return None


def is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    try:
        pa.array([data], pa.large_binary()).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def encoding_of(data: bytes) -> str:
    """Of text that is not valid UTF-8.

    chardet gets only the words that tell encodings apart: among a log's digits it reads "Café" as
    Thai. It rules out UTF-8 for a single cut character, so that is asked first.
    """
    import chardet

    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), _SAMPLE_LINES)
    words = b" ".join(dict.fromkeys(_WORDS.findall(b"".join(lines))))
    text = words.decode(errors="replace")
    if text.count("\ufffd") * 2 <= sum(not letter.isascii() for letter in text):
        return "utf-8"
    found = chardet.detect(words, encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False)
    return found["encoding"] or "cp1252"
