"""Reads and writes in this process, which is far quicker than a command."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from hdbgeo import InputError
from hdbgeo.formats.names import format_of
from hdbgeo.formats.read.inputs import pieces_of
from hdbgeo.formats.write.layers import write_layers
from hdbgeo.log.assembly import review
from hdbgeo.log.loading import read_log
from hdbgeo.log.rows import row_columns, rows_layer
from hdbgeo.native.threads import running
from hdbgeo.observations import observe
from hdbgeo.reading import ReadOptions


def read(*sources, warnings=None, **options):
    """A source is a path, or a file's content."""
    paths = []
    for index, source in enumerate(sources):
        if not isinstance(source, Path):
            data, source = source, Path(f"input{index}")
            source.write_bytes(data if isinstance(data, bytes) else data.encode())
        paths.append(str(source))
    warn = ([] if warnings is None else warnings).append
    reading = ReadOptions.from_keywords(options, ReadOptions._fields)
    with running(2):
        log = read_log(pieces_of(tuple(paths), reading.layer, warn), reading, warn)
    review(log.provenance, reading.strict, warn)
    return log


def write(log, name, warnings=None):
    observations = observe(log.ends, None, None)
    labels = row_columns(observations.usable, {"cluster": np.zeros(observations.cloud.rows, int)})
    warn = ([] if warnings is None else warnings).append
    with running(2), open(name, "wb") as file:
        write_layers([rows_layer("labeled", log, labels)], format_of(name), name, file, warn)
    return Path(name)


def positions(log, end=0):
    lats, lons, _ = log.ends[end]
    return [
        None if np.isnan(lat) else (round(lat, 6), round(lon, 6))
        for lat, lon in zip(lats.tolist(), lons.tolist(), strict=True)
    ]


def advice(*sources, **options):
    """The message with which these are refused, and each set of options that it offers."""
    with pytest.raises(InputError) as refusal:
        read(*sources, **options)
    message, value = str(refusal.value), r"(?:'[^']*'|[^\s;]+)"
    offers = []
    for offer in re.findall(rf"--lat {value} --lon {value}|--(?!lat|lon)[a-z]+ {value}", message):
        words = shlex.split(offer)
        pairs = zip(words[::2], words[1::2], strict=True)
        offers.append({name[2:]: given.rstrip(".") for name, given in pairs})
    return message, offers
