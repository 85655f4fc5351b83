"""The tasks that work on one tile."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s, Int64s, Records
from hdbgeo.core.forest import Forest
from hdbgeo.core.levels import SPHERE
from hdbgeo.core.reachability import build_forest
from hdbgeo.core.unions import components_of
from hdbgeo.tiled.context import Context, TooLargeError
from hdbgeo.tiled.finishing import UNIT_SHIFT, UnitClusters, finish
from hdbgeo.tiled.scratch import ANSWER, ELSEWHERE, SITE, cloud_of, sites_of, vectors_of
from hdbgeo.tiled.tiling import Tiling

# A site of a fragment, the part of a component that one tile sees, with its slot of the forest.
BORDER = np.dtype([
    ("site", SITE),
    ("index", "i4"),  # in the tile; -1 in the halo
    ("a", "i4"),  # the edge's ends, counted from the fragment's start
    ("b", "i4"),
    ("level", "f8"),
    ("core_level", "f8"),
])  # fmt: skip
# A place where a fragment's edge crosses from one tile into another.
CONTACT = np.dtype([("site", SITE), ("owner", "i4"), ("fragment", "i8")])


class TileOutcome(NamedTuple):
    finished: UnitClusters
    fragment_sizes: Int64s
    contacts: Records


def cluster_tile(
    context: Context, tile: int, tiling: Tiling, sections: Int32s, most_sites: int
) -> TileOutcome:
    """Finish the components that lie wholly in the tile, and set the others aside."""
    sites, of_entry = _gather(context, sections, most_sites)
    ceiling = SPHERE.level(context.parameters.max_eps)
    forest, place = build_forest(cloud_of(sites), context.parameters.min_pts, ceiling)
    sites[place] = sites.copy()
    context.scratch.save(place[of_entry], "entries", tile)

    owner = tiling.owners(vectors_of(sites))
    is_own, component = owner == tile, components_of(forest.a, forest.b, len(sites))
    has_own, has_halo = (
        np.bincount(component[m], minlength=len(sites))[component] > 0 for m in (is_own, ~is_own)
    )
    answers = np.zeros(len(sites), ANSWER)
    answers["cluster"] = ELSEWHERE
    inner = np.flatnonzero(~has_halo)
    answers[inner], finished = finish(context, tile, sites[inner], _part(forest, inner))
    context.scratch.save(answers, "inner", tile)

    members = np.flatnonzero(has_own & has_halo)
    members = members[np.argsort(component[members], kind="stable")]
    _, starts, fragment, sizes = np.unique(
        component[members], return_index=True, return_inverse=True, return_counts=True
    )
    part, border = _part(forest, members), np.empty(len(members), BORDER)
    border["site"], border["index"] = sites[members], np.where(is_own[members], members, -1)
    border["a"], border["b"] = part.a - starts[fragment], part.b - starts[fragment]
    border["level"], border["core_level"] = part.level, part.core_level
    context.scratch.save(border, "border", tile)

    owner = owner[members]
    crosses = owner[part.a] != owner[part.b]
    ends = np.unique([part.a[crosses], part.b[crosses]])
    ends = ends[owner[ends] != tile]
    contacts = np.empty(len(ends), CONTACT)
    contacts["site"], contacts["owner"], contacts["fragment"] = (
        sites[members[ends]],
        owner[ends],
        fragment[ends],
    )
    return TileOutcome(finished, sizes, contacts)


def _gather(context: Context, sections: Int32s, most_sites: int) -> tuple[Records, Int32s]:
    """The sites from all pieces, and each entry's site. Repeats are collapsed early."""
    parts, of_entry, waiting = [np.empty(0, SITE)], np.empty(0, np.int32), 0
    for piece, (start, stop) in enumerate(sections):
        if start < stop:
            parts.append(context.scratch.load("routed", piece, part=slice(start, stop)))
            waiting += stop - start
        if waiting > 2 * context.tile_sites or piece == len(sections) - 1:
            sites, site_of = sites_of(cloud_of(np.concatenate(parts)))
            of_entry = np.concatenate([site_of[of_entry], site_of[len(parts[0]) :]])
            parts, waiting = [sites], 0
            if len(sites) > most_sites:
                raise TooLargeError(
                    f"a tile and its halo hold over {most_sites:,} distinct positions, all "
                    "that a worker's memory takes. Lower --max-eps, or give the workers more memory"
                )
    return parts[0], of_entry


def _part(forest: Forest, members: Int64s) -> Forest:
    """Of whole components. This relies on each edge's slot being a site of its own component."""
    index = np.zeros(len(forest.weight), np.int32)
    index[members] = np.arange(len(members))
    a, b, own = forest.a[members], forest.b[members], index[members]
    a, b = np.where(a == b, own, index[a]), np.where(a == b, own, index[b])
    return Forest(a, b, forest.level[members], forest.core_level[members], forest.weight[members])


def find_fragments(context: Context, tile: int, sites: Records, sizes: Int64s) -> Int64s:
    """Which of the tile's fragments each of these, its own sites, is in."""
    border = context.scratch.load("border", tile)
    near = np.flatnonzero(np.isin(border["site"]["lat"], sites["lat"]))
    site_of = sites_of(cloud_of(np.concatenate([border["site"][near], sites])))[1]
    fragment = np.full(len(site_of), -1)
    fragment[site_of[: len(near)]] = np.searchsorted(np.cumsum(sizes), near, "right")
    found = fragment[site_of[len(near) :]]
    assert (found >= 0).all(), "two tiles disagree on an edge"
    return found


def answer(
    context: Context, tile: int, merged: list[tuple[int, slice]], first_label: Int64s
) -> None:
    """Write the final answer for each entry that was routed here, in their order."""
    scratch = context.scratch
    answers = scratch.load("inner", tile)
    for unit, part in merged:
        found = scratch.load("merged", unit, part=part)
        found = found[found["index"] >= 0]
        answers[found["index"]] = found["answer"]
    members = np.flatnonzero(answers["cluster"] >= 0)
    units, number = np.divmod(answers["cluster"][members], 1 << UNIT_SHIFT)
    answers["cluster"][members] = np.load(scratch.path("labels"), mmap_mode="r")[
        first_label[units] + number
    ]
    scratch.save(answers[scratch.load("entries", tile)], "answers", tile)
