"""What most of a stop's points agree on."""

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s


def commonest_codes(
    stop_of: Int32s, stops: int, codes: Int32s | Int64s, weights: Floats | Int64s | None
) -> Int64s:
    """Negative codes do not count, and of equally common ones the lowest wins. -1 is none."""
    counts, width = (stop_of >= 0) & (codes >= 0), int(codes.max(initial=0)) + 1
    keys = stop_of[counts].astype(np.int64) * width + codes[counts]
    pairs, index = np.unique(keys, return_inverse=True)
    votes = np.bincount(index, None if weights is None else weights[counts], len(pairs))
    pairs = pairs[np.lexsort((-pairs, votes))]
    winner = np.full(stops, -1)
    winner[pairs // width] = pairs % width  # the last, and so the commonest, stays
    return winner
