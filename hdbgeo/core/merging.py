"""Replays a forest's edges from the lowest level up, and records the candidates that form.

Small parts are merged in one union-find over the sites, large ones in another over the drafts of
candidates. Each block of sites first takes, on its own thread, the edges that it can: those below
the gate of both ends' parts. A part's gate is the lowest level at which one of its edges has to
wait, because it leaves the block or is itself held up. One thread then takes the rest.

That gives the same as one pass in order. An edge changes only the two parts that it joins, so only
the order of each part's own edges matters. Below both gates, neither part has an edge waiting that
should have come first. And all that waits lies at or above the gates, so it rightly comes later.
"""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s, Int64s, Records
from hdbgeo.core.forest import Forest, find
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.threads import parallel, spans

NONE = -1
SITES_PER_BLOCK = 1 << 14

_PART = np.dtype([
    ("size", np.int64),
    ("level", np.float64),  # its gate while it is small, then its exit level
    ("draft", np.int32),  # the draft that took the part in, or NONE while it is small
])  # fmt: skip
_DRAFT = np.dtype([
    ("size", np.int64),
    ("gate", np.float64),
    ("end", np.float64),  # the level at which it splits or vanishes
    ("level", np.float64),  # up to which `stability` is summed; in the end, that of its birth
    ("stability", np.float64),
    ("members", np.int64),  # its size just below `level`
    ("parent", np.int32),
    ("splits", np.int32),
])  # fmt: skip


class Merged(NamedTuple):
    """A draft that is born at the level where it ends is no candidate, but part of its parent."""

    parts: Records
    part_above: Int32s
    drafts: Records
    draft_above: Int32s


def merge(forest: Forest, min_size: int) -> tuple[Merged, list[tuple[int, int]]]:
    """The merged state, and the ranges of drafts in use. Children precede their parents."""
    count = len(forest.weight)
    blocks = spans(count, SITES_PER_BLOCK)
    # A draft without children uses up `min_size` points; there are fewer of the others. Each block
    # gets room for its own drafts, and the last pass for all again.
    points = parallel(lambda s: int(np.minimum(forest.weight[slice(*s)], min_size).sum()), blocks)
    room = [count // min_size * 2 for count in [*points, sum(points)]]
    *firsts, capacity = np.cumsum([0, *room]).tolist()
    state = Merged(
        np.empty(count, _PART),
        np.empty(count, np.int32),
        np.empty(capacity, _DRAFT),
        np.empty(capacity, np.int32),
    )

    def begin(block: int) -> tuple[int, Int64s, Int64s]:
        start, stop = blocks[block]
        slots = np.argsort(forest.level[start:stop]) + start
        a, b = forest.a[slots], forest.b[slots]
        inside = (np.minimum(a, b) >= start) & (np.maximum(a, b) < stop)
        used = _begin(start, stop, forest, min_size, state, firsts[block])
        return used, slots[inside], slots[~inside & (a != b)]

    def replay(first: int, slots: Int64s, last_pass: bool) -> tuple[int, Int64s]:
        used = _replay(slots, forest, min_size, state, first, last_pass)
        return used, slots[slots != NONE]

    begun = parallel(begin, range(len(blocks)))
    crossing = np.concatenate([np.empty(0, np.int64), *(slots for _, _, slots in begun)])
    _set_gates(crossing, forest, state)
    replayed = parallel(lambda block: replay(block[0], block[1], False), begun)
    waiting = np.concatenate([crossing, *(slots for _, slots in replayed)])
    replayed.append(replay(firsts[-1], waiting[np.argsort(forest.level[waiting])], True))
    return state, [(first, used) for first, (used, _) in zip(firsts, replayed, strict=True)]


@kernel
def _begin(start: int, stop: int, forest: Forest, min_size: int, state: Merged, used: int) -> int:
    for site in range(start, stop):
        state.part_above[site] = site
        part = state.parts[site]
        part.size, part.level, part.draft = forest.weight[site], np.inf, NONE
        # The points of one site hold together up to its core level.
        if part.size >= min_size and forest.core_level[site] < np.inf:
            part.draft, part.level = used, forest.core_level[site]
            _open(state, used, part.size, np.inf, part.level, False)
            used += 1
    return used


@kernel
def _set_gates(slots: Int64s, forest: Forest, state: Merged) -> None:
    """These edges wait for the last pass. Each site is still a part of its own."""
    for index in range(len(slots)):
        slot = slots[index]
        for site in (forest.a[slot], forest.b[slot]):
            _hold(state, site, state.parts[site].draft, forest.level[slot])


@kernel
def _replay(
    slots: Int64s, forest: Forest, min_size: int, state: Merged, used: int, last_pass: bool
) -> int:
    """Take these edges in order, and strike out those taken. Returns the next free draft."""
    parts, drafts = state.parts, state.drafts
    for index in range(len(slots)):
        slot = slots[index]
        level = forest.level[slot]
        a, b = find(state.part_above, forest.a[slot]), find(state.part_above, forest.b[slot])
        if parts[a].draft == NONE:  # if one of them is large, let it be `a`
            a, b = b, a
        large_a, large_b = _draft_of(state, a), _draft_of(state, b)
        # If they join, what waits for either waits for both: the lower gate is passed on.
        gate = min(_gate(state, a, large_a), _gate(state, b, large_b))
        if gate <= level and a != b and not last_pass:
            # This edge waits too, and so must all later ones of both parts.
            _hold(state, a, large_a, level)
            _hold(state, b, large_b, level)
            continue
        slots[index] = NONE
        if a == b:
            continue
        if large_b != NONE:  # both are large
            used += _join_large(state, large_a, large_b, gate, level, used)
        elif large_a != NONE:  # seen from above, the small part leaves at this level
            _grow(drafts, large_a, parts[b].size, gate, level)
            parts[b].draft, parts[b].level = large_a, level
        else:  # both are small
            state.part_above[b] = a
            parts[a].size += parts[b].size
            parts[a].level = gate
            if parts[a].size >= min_size:
                parts[a].draft, parts[a].level = used, level
                _open(state, used, parts[a].size, gate, level, False)
                used += 1
    return used


@inline
def _draft_of(state: Merged, part: int) -> int:
    draft = state.parts[part].draft
    return NONE if draft == NONE else find(state.draft_above, draft)


@inline
def _gate(state: Merged, part: int, draft: int) -> float:
    return state.parts[part].level if draft == NONE else state.drafts[draft].gate


@inline
def _hold(state: Merged, part: int, draft: int, level: float) -> None:
    if draft == NONE:
        state.parts[part].level = min(state.parts[part].level, level)
    else:
        state.drafts[draft].gate = min(state.drafts[draft].gate, level)


@inline
def _join_large(state: Merged, a: int, b: int, gate: float, level: float, free: int) -> int:
    """Returns how many drafts it opened."""
    drafts = state.drafts
    if drafts[a].end == level and not drafts[a].splits:
        a, b = b, a
    if drafts[b].end == level and not drafts[b].splits:  # below this level it is not large
        _grow(drafts, a, drafts[b].size, gate, level)
        drafts[b].parent = state.draft_above[b] = a
        return 0
    _open(state, free, drafts[a].size + drafts[b].size, gate, level, True)
    for child in (a, b):
        _grow(drafts, child, 0, gate, level)
        drafts[child].parent = state.draft_above[child] = free
    return 1


@inline
def _open(state: Merged, index: int, size: int, gate: float, level: float, splits: bool) -> None:
    state.draft_above[index] = index
    draft = state.drafts[index]
    draft.size, draft.gate, draft.end, draft.level = size, gate, level, level
    draft.stability, draft.parent, draft.splits = 0.0, NONE, splits


@inline
def _grow(drafts: Records, index: int, points: int, gate: float, level: float) -> None:
    """Stability is summed level by level, so the order of equal edges cannot change a bit of it."""
    draft = drafts[index]
    if level > draft.level:
        draft.stability += draft.size * (density(draft.level) - density(level))
        draft.members, draft.level = draft.size, level
    draft.size += points
    draft.gate = gate


@inline
def density(level: float) -> float:
    """λ, per step."""
    return 1 / max(level, 1.0)
