"""When each row of a log happened."""

import numpy as np

from hdbgeo.errors import InputError, Warn
from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import find_time, plain_time
from hdbgeo.positions.names import words
from hdbgeo.positions.sides import side_of
from hdbgeo.reading import ColumnOptions
from hdbgeo.tables.columns import Column
from hdbgeo.tables.lookup import sample
from hdbgeo.times.columns import TimeSource, describe, read_times
from hdbgeo.times.moments import Times
from hdbgeo.wording import counted


def read_log_times(
    log: Log, columns: list[Column], options: ColumnOptions, warn: Warn
) -> tuple[list[Times], list[str]]:
    """The times of each end, or none; and remarks. An end without its own has the start's."""
    if not log.table.num_rows:
        return [], []
    start = find_time(log.table, columns, options.time, side_of(log.subject), "--time")
    end = None
    if len(log.ends) == 2 and start:
        end = find_time(log.table, columns, options.end_time, None, "--end-time")
    if start is None:
        if unread := plain_time(columns):
            example = sample(unread, 1)[0][:80]
            warn(f"column {unread.name!r} is not used, as {example!r} is no time that hdbgeo reads")
        elif options.timezone:
            warn("no column is named like a time, so --timezone does nothing. --time names one")
        return [], []
    sources = [start] if end is None or end.words() == start.words() else [start, end]
    if len(sources) == 2 and start.clock and not sources[1].clock and _lacks_date(sources[1]):
        sources[1] = TimeSource(start.column, sources[1].column)
    spellings = [[source, *_respellings(source, columns)] for source in sources]
    read = iter(
        read_times([s for same in spellings for s in same], options.date_order, options.timezone)
    )
    times = [_first_given([next(read) for _ in same]) for same in spellings]

    for source, found, positions in zip(sources, times, log.ends, strict=False):
        bad = np.flatnonzero(np.isnan(found.seconds) & ~np.isnan(positions.lat))
        if len(bad) and np.isnan(found.seconds).all():
            raise InputError(f"{source.words()} holds no times that hdbgeo can read")
        if len(bad):
            warn(
                f"{counted(len(bad), 'row')} without a readable time in {source.words()}, the "
                f"first being row {bad[0] + 1}, count for no day, hour or stay"
            )
    if len(times) == 2 and sources[1].column.name == start.column.name:
        # With one date for both ends, the trip may end after midnight.
        late = times[1].seconds + 86_400 * (times[1].seconds < times[0].seconds)
        times[1] = times[1]._replace(seconds=late)
    remark = "times from " + ", and ".join(source.words() for source in sources)
    return [times[0], times[-1]][: len(log.ends)], [remark]


def _lacks_date(source: TimeSource) -> bool:
    return describe(source.column) in ("clock", "count")


def _respellings(source: TimeSource, columns: list[Column]) -> list[TimeSource]:
    """Files that call it Time and time give two columns, each null in the other's rows."""
    own = source.column
    if source.clock or not own.values.null_count:
        return []
    alike = (c for c in columns if c.name != own.name and words(c.name) == words(own.name))
    return [TimeSource(column) for column in alike if len(column.values) == len(own.values)]


def _first_given(readings: list[Times]) -> Times:
    times = readings[0]
    for other in readings[1:]:
        lacking = np.isnan(times.seconds)
        seconds, offset = (
            np.where(lacking, b, a) for a, b in zip(times[:2], other[:2], strict=True)
        )
        times = times._replace(seconds=seconds, offset=offset)
    return times
