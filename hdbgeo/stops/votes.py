"""What most of a stop's points agree on."""

import numpy as np

from hdbgeo.arrays import Floats, Int64s, Integers


def tally_codes(
    stop_of: Integers, codes: Integers, weights: Floats | Int64s | None
) -> tuple[Int64s, Int64s, Floats]:
    """Each pair of a stop and a code, in order, with its votes. Negative ones do not count."""
    counts, width = (stop_of >= 0) & (codes >= 0), int(codes.max(initial=0)) + 1
    keys = stop_of[counts].astype(np.int64) * width + codes[counts]
    pairs, index = np.unique(keys, return_inverse=True)
    votes = np.bincount(index, None if weights is None else weights[counts], len(pairs))
    return pairs // width, pairs % width, votes.astype(float)


def commonest_codes(
    stop_of: Integers, stops: int, codes: Integers, weights: Floats | Int64s | None
) -> Int64s:
    """Of equally common codes the lowest wins. -1 is none."""
    stop, code, votes = tally_codes(stop_of, codes, weights)
    order, winner = np.lexsort((-code, votes)), np.full(stops, -1)
    winner[stop[order]] = code[order]  # the last, and so the commonest, stays
    return winner
