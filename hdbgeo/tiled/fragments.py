"""Joins the fragments of components that cross tiles."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s, Int64s
from hdbgeo.core.forest import Forest
from hdbgeo.core.unions import lightest_forest
from hdbgeo.tiled.context import Context, TooLargeError
from hdbgeo.tiled.finishing import UnitClusters, finish
from hdbgeo.tiled.scratch import ANSWER, cloud_of, sites_of

_MERGED = np.dtype([("index", "i4"), ("answer", ANSWER)])


class Fragments(NamedTuple):
    """In order of their tiles."""

    tile: Int64s
    start: Int64s  # in the tile's border sites
    size: Int64s


def pack(
    fragments: Fragments, component: Int32s, usual_sites: int, most_sites: int
) -> list[Fragments]:
    """Units of whole components, of about the usual size where the components allow."""
    sizes = np.bincount(component, fragments.size).astype(np.int64)
    if sizes.max(initial=0) > most_sites:
        raise TooLargeError(
            f"links under --max-eps chain about {sizes.max():,} distinct positions into one "
            f"component, but a worker's memory takes {most_sites:,}. Lower --max-eps, split the "
            "data with --by, or give the workers more memory"
        )
    is_large = sizes > usual_sites // 2
    unit_of = np.where(
        is_large, -np.cumsum(is_large, dtype=np.int64), np.cumsum(sizes * ~is_large) // usual_sites
    )[component]
    order = np.argsort(unit_of, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(unit_of[order])) + 1) if len(order) else []
    return [Fragments(*(column[group] for column in fragments)) for group in groups]


def merge(context: Context, unit: int, fragments: Fragments) -> UnitClusters:
    """Leaves an answer for each site of each fragment, in order."""
    first = np.cumsum(fragments.size) - fragments.size
    shift = np.repeat(first, fragments.size).astype(np.int32)
    wanted = np.repeat(fragments.start, fragments.size) + np.arange(len(shift)) - shift
    tiles, starts = np.unique(fragments.tile, return_index=True)
    border = np.concatenate([
        np.load(context.scratch.path("border", tile), mmap_mode="r")[rows]
        for tile, rows in zip(tiles, np.split(wanted, first[starts[1:]]), strict=True)
    ])  # fmt: skip
    del wanted

    sites, site_of = sites_of(cloud_of(border["site"]))
    own = np.flatnonzero(border["index"] >= 0)
    assert len(own) == len(sites), "a component lacks a fragment"
    core_level = np.empty(len(sites))
    sites["weight"][site_of[own]] = border["site"]["weight"][own]  # the halo's copies add nothing
    core_level[site_of[own]] = border["core_level"][own]
    edges = site_of[border["a"] + shift], site_of[border["b"] + shift], border["level"].copy()
    index = border["index"].copy()
    del border, own, shift
    forest = Forest(*lightest_forest(edges, len(sites)), core_level, sites["weight"].copy())
    del edges

    answers, finished = finish(context, unit, sites, forest)
    merged = np.empty(len(index), _MERGED)
    merged["index"], merged["answer"] = index, answers[site_of]
    context.scratch.save(merged, "merged", unit)
    return finished
