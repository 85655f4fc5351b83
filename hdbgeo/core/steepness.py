"""OPTICS' ξ method: a cluster is a valley of the reachability plot, between two steep slopes.

It follows Ankerst et al. (1999) with the corrections that scikit-learn makes, and with the
predecessor rule of Schubert and Gertz (2018). Of nested valleys, the innermost is labeled.
"""

from typing import Any

import numpy as np

from hdbgeo.arrays import Floats, Int8s, Int32s, Records
from hdbgeo.core.optics import Ordering
from hdbgeo.native.kernel import inline, kernel

_SLOPE = np.dtype([("top", np.int64), ("foot", np.int64), ("highest_since", np.float64)])


def valleys(ordering: Ordering, xi: float, min_pts: int, min_size: int) -> tuple[Int32s, int]:
    """The cluster of each place in the order, or -1, and how many there are."""
    reach = np.append(ordering.reach, np.inf)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = reach[:-1] / reach[1:]
    # For the step from each place to the next: ±2 if it is steep, ±1 if it is gentle, 0 if level.
    steps = (ratio < 1).astype(np.int8) + (ratio <= 1 - xi) - (ratio > 1) - (ratio >= 1 / (1 - xi))
    clusters, descents = np.full(len(steps), -1, np.int32), np.empty(len(steps), _SLOPE)
    sizes = min_pts, min_size
    return clusters, _label(reach, steps, ordering.predecessor, 1 - xi, sizes, descents, clusters)


@kernel
def _label(
    reach: Floats,
    steps: Int8s,
    predecessor: Int32s,
    drop: float,
    sizes: tuple[int, int],
    descents: Records,
    clusters: Int32s,
) -> int:
    min_pts, min_size = sizes
    place = open_count = count = 0
    labeled_to, highest = -1, 0.0
    while place < len(steps):
        highest = max(highest, reach[place])
        if abs(steps[place]) < 2:
            place += 1
            continue
        open_count = _keep_open(descents, open_count, highest, reach, drop)
        last = _end_of_slope(steps, place, min_pts)
        if steps[place] < 0:
            descent = descents[open_count]
            descent.top, descent.foot, descent.highest_since = place, last, 0.0
            open_count += 1
        else:
            for index in range(open_count - 1, -1, -1):
                if reach[last + 1] * drop < descents[index].highest_since:
                    continue
                start, end = _trim(reach, predecessor, drop, descents[index], place, last)
                if end >= place and end - start >= min_size - 1 and start > labeled_to:
                    for member in range(start, end + 1):
                        clusters[member] = count
                    count, labeled_to = count + 1, end
                    break
        place, highest = last + 1, 0.0
    return count


@inline
def _keep_open(descents: Records, count: int, highest: float, reach: Floats, drop: float) -> int:
    """Drop the descents to whose top the plot has since climbed back."""
    kept = 0
    for index in range(count if highest < np.inf else 0):
        old, new = descents[index], descents[kept]
        if highest <= reach[old.top] * drop:
            new.top, new.foot = old.top, old.foot
            new.highest_since = max(old.highest_since, highest)
            kept += 1
    return kept


@inline
def _end_of_slope(steps: Int8s, start: int, min_pts: int) -> int:
    """A slope ends at a step the other way, or after more than `min_pts` that are not steep."""
    last = start
    for place in range(start + 1, len(steps)):
        if steps[place] * steps[start] < 0 or place - last > min_pts + 1:
            break
        if steps[place] == steps[start]:
            last = place
    return last


@inline
def _trim(
    reach: Floats, predecessor: Int32s, drop: float, descent: Any, rise: int, end: int
) -> tuple[int, int]:
    """Cut the higher side down to the other, then drop last points that came from outside."""
    start, left, right = descent.top, reach[descent.top], reach[end + 1]
    if left * drop >= right:
        while reach[start + 1] > right and start < descent.foot:
            start += 1
    elif right * drop >= left:
        while end > rise and reach[end - 1] > left:
            end -= 1
    while end >= rise and reach[start] <= reach[end] and predecessor[end] < start:
        end -= 1
    return start, end
