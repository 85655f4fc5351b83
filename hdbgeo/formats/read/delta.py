"""A Delta Lake table keeps files that are no longer part of it. Its log says which are."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from hdbgeo.errors import InputError

LOG = "_delta_log"
_UNSUPPORTED = "it is a Delta table {}, which hdbgeo cannot follow. Pipe its rows in from a reader"


def live_files(folder: Path) -> list[str]:
    """Relative to the folder."""
    files: dict[str, Any] = {}
    try:
        for action in _actions(folder / LOG):
            if removed := action.get("remove"):
                files.pop(unquote(removed["path"]), None)
            if added := action.get("add"):
                files[unquote(added["path"])] = added.get("deletionVector")
            settings = dict((action.get("metaData") or {}).get("configuration") or {})
            if settings.get("delta.columnMapping.mode", "none") != "none" or action.get("sidecar"):
                raise InputError(_UNSUPPORTED.format("with column mapping or sidecar files"))
    except (msgspec.DecodeError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"its Delta log is damaged ({error})") from None
    if any(files.values()):
        raise InputError(_UNSUPPORTED.format("with deletion vectors"))
    if any(":" in name or Path(name).is_absolute() or ".." in Path(name).parts for name in files):
        raise InputError(_UNSUPPORTED.format("whose files lie elsewhere"))
    return sorted(files)


def _actions(log: Path) -> Iterator[dict[str, Any]]:
    """Those of the last checkpoint, then those of each later commit."""
    names = sorted(path.name for path in log.iterdir())
    checkpoints = [name for name in names if re.fullmatch(r"\d{20}\.checkpoint.*\.parquet", name)]
    version = int(checkpoints[-1][:20]) if checkpoints else -1
    for name in (name for name in checkpoints if int(name[:20]) == version):
        import pyarrow.parquet as pq

        table = pq.ParquetFile(log / name).read(["add", "metaData", "sidecar"])
        yield from table.to_pylist()
    for name in names:
        if re.fullmatch(r"\d{20}\.json", name) and int(name[:20]) > version:
            version += 1
            if int(name[:20]) != version:
                raise InputError(f"its Delta log lacks version {version}")
            actions = msgspec.json.Decoder(dict).decode_lines((log / name).read_bytes())
            yield from sorted(actions, key=lambda action: "add" in action)  # removals first
