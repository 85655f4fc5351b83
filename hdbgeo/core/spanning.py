"""The exact minimum spanning forest under mutual reachability, by Borůvka's method.

In each round every component takes its lightest edge to another. Weights are squared distances.
"""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int32s
from hdbgeo.core.boxtree import LEAVES_PER_CHUNK, BoxTree, least_by_item
from hdbgeo.core.forest import Edges, empty_slots, find
from hdbgeo.core.walk import (
    CLOSED,
    MIXED,
    Owners,
    Query,
    distances2,
    next_leaf,
    query_of,
    site_gaps2,
)
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.lanes import (
    WIDTH,
    Lanes,
    Mask,
    bits,
    first_bit,
    gather,
    greater,
    highest,
    lane,
    lesser,
    load,
    lower_atomically,
    lowest,
    scratch,
    splat,
    store,
    where,
)
from hdbgeo.native.threads import spans

_NO_SITE = -1
_SITES_PER_CHUNK = 1 << 15


class _State(NamedTuple):
    """All but `owner` are indexed by site.

    A component is named by its root in `parent`, which is always its lowest site.
    """

    component: Int32s  # as of the round's start
    parent: Int32s
    partner: Int32s  # the site's nearest in another component, where that is known
    reach2: Floats  # the weight of that edge, or else a lower bound, which only ever rises
    lightest2: Floats  # for a component, the lightest edge that leaves it, so far
    owner: Floats  # for each item of the tree, its one component, or MIXED


def spanning_edges(tree: BoxTree, core2: Floats, limit2: float) -> Edges:
    """The slots of a Forest, with squared weights. Only edges under `limit2` are taken."""
    return _grow(tree, core2, limit2)[0]


def components(tree: BoxTree, is_core: Bools, limit2: float) -> Int32s:
    """For each site, the lowest site that links under `limit2` between core sites connect it to."""
    # If all links weigh the same, the first that a search finds is a lightest.
    return _grow(tree, np.where(is_core, np.nextafter(limit2, 0), np.inf), limit2)[1]


def _grow(tree: BoxTree, core2: Floats, limit2: float) -> tuple[Edges, Int32s]:
    count = len(core2)
    # One large block gets huge pages, where small ones fault page by page and stall both threads.
    component, parent, partner, postponed = np.empty((4, count), np.int32)
    reach2, lightest2 = np.empty((2, count))
    state = _State(component, parent, partner, reach2, lightest2, np.full(len(tree.first), MIXED))
    _begin.over(count, state, core2, limit2)
    floor2 = least_by_item(tree, core2)  # no edge into an item is lighter
    edges = empty_slots(count)
    chunks = spans(count, _SITES_PER_CHUNK)
    while True:
        _search.over(tree.leaves, tree, state, core2, floor2, chunk=LEAVES_PER_CHUNK)
        ends = _join_within.across(chunks, state, limit2, edges, postponed)
        across = [postponed[start:end] for (start, _), end in zip(chunks, ends, strict=True)]
        _join_all(np.concatenate(across), state, limit2, edges)
        changed = _relabel.over(tree.leaves, tree, state, core2, chunk=4 * LEAVES_PER_CHUNK)
        _find_owners(tree, state.owner)
        all_joined = MIXED not in state.owner[tree.root[0] :]  # the roots are the last items
        if all_joined or not any(changed):
            return edges, state.component


@kernel
def _begin(start: int, stop: int, state: _State, core2: Floats, limit2: float) -> None:
    for site in range(start, stop):
        state.component[site] = state.parent[site] = site
        state.partner[site] = _NO_SITE
        state.reach2[site] = core2[site]  # no edge is lighter than its ends' core distances
        state.lightest2[site] = limit2


@kernel
def _search(
    start: int, stop: int, tree: BoxTree, state: _State, core2: Floats, floor2: Floats
) -> None:
    """Find the lightest edge of each component that has sites in these leaves.

    Each lane has four bounds, all on edges that leave its component:

    least2   No edge of this site is lighter. Components only grow, so it holds in later rounds.
    found2   The lightest edge of this site that the search has met.
    bound2   The component has an edge this light, or it is the ceiling. No heavier one is needed.
    radius2  What the lane still looks for: less than both of the last two, or CLOSED.
    """
    stack = scratch(tree.stack_size, np.int32)
    for leaf in range(start, stop):
        first, end = tree.first[leaf], tree.stop[leaf]
        component = load(state.component, first, end, state.component[first])
        least2 = load(state.reach2, first, end, np.inf)
        bound2 = gather(state.lightest2, component)
        # A site whose lower bound cannot beat its component's lightest edge need not search.
        searching = least2 < bound2
        if not bits(searching):
            continue

        query, own_core2 = query_of(tree, leaf), load(core2, first, end, np.inf)
        owners = Owners(state.owner, component, _sole(component, searching))
        found2, partner = splat(np.inf), splat(_NO_SITE)
        radius2 = where(searching, bound2, CLOSED)
        stack[0], size, other = tree.root[leaf], 1, leaf
        while other >= 0:
            before2 = radius2
            radius2, partner = _scan(
                tree, other, query, own_core2, owners, state, core2, radius2, partner
            )
            found2 = where(radius2 < before2, radius2, found2)
            if owners.of_query < np.inf:  # what one lane finds bounds all the others
                bound2 = where(searching, lesser(bound2, lowest(found2)), bound2)
            # A lane is done when its lower bound meets the weight that it would have to beat.
            to_beat2 = lesser(found2, bound2)
            radius2 = where(least2 < to_beat2, lesser(radius2, bound2), CLOSED)
            other = leaf
            while other == leaf:
                size, other = next_leaf(tree, stack, size, query, radius2, floor2, owners)

        improved = bits((found2 <= bound2) & (found2 < np.inf))
        while improved:
            index = first_bit(improved)
            _offer(state, state.component[first + index], lane(found2, index))
            improved &= improved - 1
        # An edge is surely the site's lightest if the search was not narrowed to less than it, or
        # if it meets the lower bound.
        is_lightest = (found2 <= bound2) | (found2 <= least2)
        partner = where(is_lightest, partner, _NO_SITE)
        known = load(state.partner, first, end, _NO_SITE)
        store(state.partner, first, end, where(searching, partner, known))
        # The search has ruled out all below what it had to beat, so that is the new lower bound.
        store(state.reach2, first, end, greater(least2, lesser(found2, bound2)))


@inline
def _scan(
    tree: BoxTree,
    leaf: int,
    query: Query,
    own_core2: Lanes,
    owners: Owners,
    state: _State,
    core2: Floats,
    radius2: Lanes,
    partner: Lanes,
) -> tuple[Lanes, Lanes]:
    """Shrink each lane's radius to its lightest edge into the leaf, and note the other end."""
    first, end = tree.first[leaf], tree.stop[leaf]
    # Here a lane is a site of `leaf`. No edge to it is lighter than its gap to the query's box, or
    # than its core distance. It is passed over if that is beyond every radius.
    foreign = load(state.component, first, end, 0.0) != owners.of_query
    least2 = greater(site_gaps2(tree, leaf, query), load(core2, first, end, np.inf))
    near = bits(foreign & (least2 < highest(radius2)))
    while near:
        site = first + first_bit(near)
        near &= near - 1
        weight2 = distances2(query, tree.x[site], tree.y[site], tree.z[site])
        weight2 = greater(greater(weight2, own_core2), core2[site])
        weight2 = where(owners.of_lane != state.component[site], weight2, np.inf)
        partner = where(weight2 < radius2, site, partner)
        radius2 = lesser(radius2, weight2)
    return radius2, partner


@inline
def _sole(component: Lanes, among: Mask) -> float:
    """The component that these lanes share, or else a number that names none."""
    low = lowest(where(among, component, np.inf))
    return low if not bits(among & (component != low)) else np.inf


@inline
def _offer(state: _State, component: int, weight2: float) -> None:
    if weight2 < state.lightest2[component]:
        lower_atomically(state.lightest2, component, weight2)


@kernel
def _join_within(
    start: int,
    stop: int,
    state: _State,
    limit2: float,
    edges: Edges,
    postponed: Int32s,
) -> int:
    """Join components whose roots are both in this range. Returns where `postponed` ends.

    Such joins touch `parent` only within the range, so threads need no lock.
    """
    end = start
    for block in range((stop - start + WIDTH - 1) // WIDTH):
        first = start + block * WIDTH
        partnered = bits(load(state.partner, first, stop, _NO_SITE) != _NO_SITE)
        while partnered:
            site = first + first_bit(partnered)
            partnered &= partnered - 1
            if not _holds_lightest(state, site):
                continue
            own, other = state.component[site], state.component[state.partner[site]]
            if start <= min(own, other) and max(own, other) < stop:
                _join(state, site, limit2, edges)
            else:
                postponed[end] = site
                end += 1
    return end


@kernel
def _join_all(sites: Int32s, state: _State, limit2: float, edges: Edges) -> None:
    for site in sites:
        if _holds_lightest(state, site):
            _join(state, site, limit2, edges)


@inline
def _holds_lightest(state: _State, site: int) -> bool:
    return state.reach2[site] == state.lightest2[state.component[site]]


@inline
def _join(state: _State, site: int, limit2: float, edges: Edges) -> None:
    partner = state.partner[site]
    # With one edge a component, a cycle can only be of equal edges, so any of them may be dropped.
    state.lightest2[state.component[site]] = limit2
    own = find(state.parent, state.component[site])
    other = find(state.parent, state.component[partner])
    if own != other:
        # The lower site stays the root. The other is never one again, so its slot is free for
        # the edge, and lies in the edge's component as Forest promises.
        slot = max(own, other)
        state.parent[slot] = min(own, other)
        edges[0][slot], edges[1][slot], edges[2][slot] = site, partner, state.reach2[site]


@kernel
def _relabel(start: int, stop: int, tree: BoxTree, state: _State, core2: Floats) -> int:
    """Rename components, and offer the edges that still leave theirs. Says if any has changed."""
    changed = False
    for leaf in range(start, stop):
        first, end = tree.first[leaf], tree.stop[leaf]
        before = component = load(state.component, first, end, state.component[first])
        if bits(component != state.component[first]):
            above = gather(state.parent, component)
            while bits(above != component):
                component, above = above, gather(state.parent, above)
        else:
            component = splat(find(state.parent, state.component[first]))
        changed |= bits(component != before) != 0
        store(state.component, first, end, component)
        # A site without a core distance has no edges, so it does not make its leaf mixed.
        owner = _sole(component, load(core2, first, end, np.inf) < np.inf)
        state.owner[leaf] = owner if owner < np.inf else MIXED
        partnered = bits(load(state.partner, first, end, _NO_SITE) != _NO_SITE)
        while partnered:
            site = first + first_bit(partnered)
            partnered &= partnered - 1
            if find(state.parent, state.component[state.partner[site]]) == state.component[site]:
                state.partner[site] = _NO_SITE
            else:  # no site has become foreign, so this is still the site's lightest edge
                _offer(state, state.component[site], state.reach2[site])
    return changed


@kernel
def _find_owners(tree: BoxTree, owner: Floats) -> None:
    for node in range(tree.leaves, len(owner)):
        first = tree.first[node]
        children = load(owner, first, tree.stop[node], owner[first])
        owner[node] = MIXED if bits(children != owner[first]) else owner[first]
