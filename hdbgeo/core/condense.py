"""The condensed tree: the candidate clusters, and where each site leaves them."""

import math
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.forest import Forest, find
from hdbgeo.core.merging import NONE, Merged, density, merge
from hdbgeo.native.kernel import kernel


class CondensedTree(NamedTuple):
    """Children come before their parents."""

    parent: Int32s  # -1 for a root
    birth: Floats  # level
    end: Floats  # the level at which it splits or vanishes
    deepest: Floats  # the lowest exit level in or below it
    stability: Floats  # in 1 / step
    members: Int64s
    last_candidate: Int32s  # of each site; -1 if it was in none
    exit_level: Floats  # of each site


def condense(forest: Forest, min_size: int, ceiling: float = math.inf) -> CondensedTree:
    """Roots are born at the `ceiling` level."""
    merged, ranges = merge(forest, min_size)
    most, sites = sum(stop - start for start, stop in ranges), len(forest.weight)
    tree = CondensedTree(
        np.empty(most, np.int32),
        np.empty(most),
        np.empty(most),
        np.empty(most),
        np.empty(most),
        np.empty(most, np.int64),
        np.empty(sites, np.int32),
        np.empty(sites),
    )
    number = np.empty(len(merged.drafts), np.int32)
    count = _number_candidates(np.array(ranges, np.int64), merged, ceiling, number, tree)
    tree = tree._replace(**{name: getattr(tree, name)[:count] for name in tree._fields[:-2]})
    _place_sites.over(sites, merged, number, tree)
    return tree


@kernel
def _number_candidates(
    ranges: Int64s, merged: Merged, ceiling: float, number: Int32s, tree: CondensedTree
) -> int:
    """Copy the drafts that are candidates, and give every other the number of the one it is in."""
    drafts, same = merged.drafts, merged.draft_above
    count = 0
    for block in range(len(ranges)):
        for index in range(ranges[block, 0], ranges[block, 1]):
            draft = drafts[index]
            is_root = draft.parent == NONE
            same[index] = index if is_root or draft.level > draft.end else draft.parent
            if same[index] == index:
                number[index] = count
                tree.parent[count] = draft.parent
                tree.birth[count] = ceiling if is_root else draft.level
                tree.end[count] = tree.deepest[count] = draft.end
                tree.members[count] = draft.size if is_root else draft.members
                rest = draft.size * (density(draft.level) - density(ceiling)) if is_root else 0.0
                tree.stability[count] = draft.stability + rest
                count += 1
    for block in range(len(ranges)):
        for index in range(ranges[block, 0], ranges[block, 1]):
            number[index] = number[find(same, index)]
    for child in range(count):
        if tree.parent[child] != NONE:
            parent = tree.parent[child] = number[tree.parent[child]]
            tree.deepest[parent] = min(tree.deepest[parent], tree.deepest[child])
    return count


@kernel
def _place_sites(
    start: int, stop: int, merged: Merged, number: Int32s, tree: CondensedTree
) -> None:
    for site in range(start, stop):
        part = merged.parts[find(merged.part_above, site)]
        candidate, level = NONE, np.inf
        if part.draft != NONE:
            candidate, level = number[part.draft], part.level
            # A part that leaves at the very level of a split leaves the parent.
            if level == tree.birth[candidate] and tree.parent[candidate] != NONE:
                candidate = tree.parent[candidate]
        tree.last_candidate[site], tree.exit_level[site] = candidate, level
