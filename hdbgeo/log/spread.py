"""A log whose rows are in parts, and what is known of it without them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Int32s, Int64s
from hdbgeo.errors import ignore
from hdbgeo.log.assembly import Log, Provenance
from hdbgeo.log.parts import Part, Parts, one_part
from hdbgeo.tables.columns import Column, columns_of, kind_of
from hdbgeo.tables.groups import Groups, group_rows
from hdbgeo.tables.lookup import column_at
from hdbgeo.tables.stacking import stack_columns

Reference: TypeAlias = Column | pa.Field  # to a column, for `columns_in`


class Spread(NamedTuple):
    """Each part keeps the "table", "ends", "weight" and "group" of its rows, as in a `Log`."""

    parts: Parts
    head: pa.Table  # rows enough to find what each column is for; on one machine, all
    ends: int
    subject: str
    has_weights: bool
    has_groups: bool
    provenance: Provenance

    @property
    def rows(self) -> int:
        return self.parts.rows

    @property
    def is_whole(self) -> bool:
        return len(self.parts) == 1 and self.head.num_rows == self.rows

    def refer(self, column: Column) -> Reference:
        """To a column of the head. A nested one is costly to take out, so a whole one is kept."""
        return column if self.is_whole else column.field

    def values_at(self, columns: list[Column], rows: Int64s) -> list[Column]:
        """These columns of the head, with their values in any rows of the log."""
        (shares, place), wanted = self.parts.divide(rows), list(map(self.refer, columns))
        found = self.parts.map(_values_at, ((wanted, share) for share in shares))
        stacked = (stack_columns(list(same), ignore) for same in zip(*found, strict=True))
        return [c if place is None else c._replace(values=c.values.take(place)) for c in stacked]


class Coded(NamedTuple):
    """Like `Groups`, but the parts keep the rows' codes."""

    name: str  # under which they do
    values: Column

    @property
    def size(self) -> int:
        return len(self.values.values)

    def at(self, parts: Parts, rows: Int64s) -> Groups:
        return Groups(parts.take(partial(_codes, self.name), rows)[0], self.values)


def whole_log(log: Log) -> Spread:
    parts = one_part(log.table.num_rows)
    shelve(parts[0], log)
    has_weights, has_groups = log.weight is not None, log.group is not None
    return Spread(
        parts, log.table, len(log.ends), log.subject, has_weights, has_groups, log.provenance
    )


def shelve(part: Part, log: Log) -> None:
    part["table"], part["ends"] = log.table, log.ends
    part["weight"], part["group"] = log.weight, log.group


def with_ends(log: Spread, count: int) -> Spread:
    """For parts without rows, which have as many ends as the others, or as are asked for."""
    for part, rows in zip(log.parts, np.diff(log.parts.bounds), strict=True):
        if not rows:
            part["ends"] = part["ends"][:1] * count
    return log._replace(ends=count)


def without_columns(log: Spread) -> Spread:
    log.parts.forget("table")
    return log._replace(head=pa.table({}))


def columns_in(part: Part, wanted: Sequence[Reference]) -> list[Column]:
    table = None if all(isinstance(one, Column) for one in wanted) else part["table"]
    return [one if isinstance(one, Column) else _column_in(table, one) for one in wanted]


def _column_in(table: pa.Table, wanted: pa.Field) -> Column:
    """A part may lack a nested value that others have."""
    same = (c for c in columns_of(table) if (c.name, c.kind) == (wanted.name, kind_of(wanted)))
    found = next(same, None) or column_at(table, wanted.name)
    if found and found.name == wanted.name:
        return found
    return Column(wanted, pa.chunked_array([pa.nulls(table.num_rows, wanted.type)]))


def _values_at(part: Part, wanted: list[Reference], rows: Int64s) -> list[Column]:
    return [c._replace(values=c.values.take(rows)) for c in columns_in(part, wanted)]


def code_column(log: Spread, name: str, column: Column) -> Coded:
    """Groups the rows by a column of the head."""
    coded = code_rows(log.parts, name, _groups_by, log.refer(column))
    assert coded
    return coded


def code_groups(log: Spread) -> Coded | None:
    """Groups all rows by the --by column."""
    return code_rows(log.parts, "row-groups", _by_group) if log.has_groups else None


def code_rows(
    parts: Parts, name: str, group: Callable[..., Groups | None], *arguments: object
) -> Coded | None:
    """`group` is a task that groups a part's rows, or gives None if the part has nothing to."""
    if len(parts) == 1:
        (values,) = parts.each(_code, name, group, arguments)
        return values and Coded(name, values)
    values, numbers = common_groups(parts.each(_code, f"{name}-own", group, arguments))
    parts.map(_renumber, ((name, own) for own in numbers))
    parts.forget(f"{name}-own")
    return values and Coded(name, values)


def common_groups(values: list[Column | None]) -> tuple[Column | None, list[Int32s]]:
    """From the groups of each part: all groups, and for each part the numbers that its own get."""
    present = [column for column in values if column is not None]
    if not present:
        return None, [np.zeros(1, np.int32)] * len(values)
    numbers, common = group_rows(stack_columns(present, ignore))
    sizes = [0 if column is None else len(column.values) for column in values]
    return common, np.split(numbers, np.cumsum(sizes)[:-1])


def _codes(name: str, part: Part) -> tuple[Int32s]:
    return (part[name],)


def _groups_by(part: Part, column: Reference) -> Groups:
    return group_rows(*columns_in(part, [column]))


def _by_group(part: Part) -> Groups | None:
    column = part["group"]
    return column and group_rows(column)


def _code(
    part: Part, name: str, group: Callable[..., Groups | None], arguments: tuple[object, ...]
) -> Column | None:
    groups = group(part, *arguments)
    part[name] = groups.of_row if groups else np.empty(0, np.int32)
    return groups.values if groups else None


def _renumber(part: Part, name: str, numbers: Int32s) -> None:
    part[name] = numbers[part[f"{name}-own"]]
