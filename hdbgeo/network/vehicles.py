"""Tells the vehicles of a log apart, where no column is named like them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import track_id
from hdbgeo.tables.columns import Column, columns_of, whole
from hdbgeo.tables.groups import Groups, group_names, group_rows
from hdbgeo.tables.lookup import sample as first_values
from hdbgeo.tables.native import column_from
from hdbgeo.tracks.records import Fixes
from hdbgeo.tracks.splitting import Fit, Sample, fit_of, sample_of
from hdbgeo.tracks.telling import looks_like_tracks

_MEASURED = re.compile(r"^-?\d+[.,]\d*[1-9]|\d:\d\d$|\d[ T]\d\d?:\d\d")
_MOST_COLUMNS = 40
_LEAST_FIXES = 4  # for each vehicle, on average
_LEAST_ROAMING = 0.25  # a column of places, such as stations, also gives short steps


class Split(NamedTuple):
    vehicles: Groups | None  # None for one vehicle
    are_tracks: bool | None  # as in `looks_like_tracks`
    is_mixed: bool = False  # one of them is often in two places at once


def split_by(vehicles: Groups | None, fixes: Fixes) -> Fixes:
    return fixes._replace(vehicle=vehicles.of_row) if vehicles else fixes


def guess_vehicles(log: Log, columns: list[Column], fixes: Fixes) -> Split:
    """`fixes` are the log's, as those of one vehicle."""
    sample = sample_of(fixes)

    def fit(vehicles: Groups | None) -> Fit:
        return fit_of(sample, split_by(vehicles, fixes).vehicle[sample.rows])

    def judged(vehicles: Groups | None) -> Split:
        return Split(vehicles, looks_like_tracks(split_by(vehicles, fixes)), fit(vehicles).is_mixed)

    ids, files = track_id(log.table, columns), len(log.provenance.tallies)
    vehicles = group_rows(ids) if ids else None
    if files > 1:
        by_file = _within_files(log, vehicles)
        if len(by_file.values.values) <= files and not fit(by_file).untangles(fit(None)):
            vehicles = None  # such as a logger's file and track for each day
        elif fit(by_file).untangles(fit(vehicles)):
            vehicles = by_file
    found = judged(vehicles)
    if found.are_tracks and not found.is_mixed:
        return found
    others = (judged(group_rows(column)) for column in _untangling(log, sample, fit(vehicles)))
    return next((other for other in others if other.are_tracks), found)


def _within_files(log: Log, tracks: Groups | None) -> Groups:
    """Each file may start its ids anew."""
    tallies = log.provenance.tallies
    names = whole(group_names(tracks.values)).to_pylist() if tracks else [""]
    file = np.repeat(np.arange(len(tallies)), [tally.rows for tally in tallies])
    pairs = pa.array(file * len(names) + (tracks.of_row if tracks else 0)).dictionary_encode()
    labels = [
        f"{tallies[pair // len(names)].name} {names[pair % len(names)]}".strip()
        for pair in pairs.dictionary.to_pylist()
    ]
    groups = group_rows(column_from("file", labels))
    return groups._replace(of_row=groups.of_row[pairs.indices.to_numpy()])


def _untangling(log: Log, sample: Sample, tangle: Fit) -> Iterator[Column]:
    """The columns whose values each go their own way; those with the fewest values first."""
    found = []
    for column in filter(_may_be_id, columns_of(log.table)[:_MOST_COLUMNS]):
        codes = group_rows(column._replace(values=column.values.take(sample.rows))).of_row
        count = int(codes.max(initial=0)) + 1
        if count > 1 and count * _LEAST_FIXES <= len(codes):
            fit = fit_of(sample, codes)
            if fit.untangles(tangle) and not fit.is_mixed and fit.roaming >= _LEAST_ROAMING:
                found.append((count, column))
    return (column for _, column in sorted(found, key=lambda pair: pair[0]))


def _may_be_id(column: Column) -> bool:
    """Not a measurement or a time, which would cost more to try."""
    if pa.types.is_nested(column.field.type) or pa.types.is_temporal(column.field.type):
        return False
    values = first_values(column, 8)
    return bool(values) and not all(_MEASURED.search(value) for value in values)
