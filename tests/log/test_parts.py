"""What parts do together, against the same rows in one array."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hdbgeo.log.parts import Crew, Memory, Parts, joined
from hdbgeo.log.ranking import ranked
from hdbgeo.log.regrouping import cuts_for, regroup, source_rows

SHARES = st.lists(st.lists(st.integers(0, 30), max_size=60), min_size=1, max_size=6).filter(any)


def parts_of(shares):
    parts = Parts(Crew(Memory()), "part", list(map(len, shares)))
    for part, share in zip(parts, shares, strict=True):
        part["values"] = np.array(share, int)
    return parts, np.concatenate([part["values"] for part in parts])


@given(SHARES)
def test_every_rank(shares):
    parts, values = parts_of(shares)
    assert ranked(parts, "values", len(values), np.arange(len(values))).tolist() == sorted(values)


@given(SHARES, st.integers(0, 99))
def test_taking_rows_in_any_order(shares, seed):
    parts, values = parts_of(shares)
    rows = np.random.default_rng(seed).integers(0, len(values), seed)
    taken, nothing = parts.take(lambda part: (part["values"], None), rows)
    assert taken.tolist() == values[rows].tolist() and nothing is None


@given(SHARES, st.integers(1, 50))
def test_regrouping_keeps_codes_together_and_finds_the_way_back(shares, usual_rows):
    parts, values = parts_of(shares)
    cuts = cuts_for(np.bincount(values), usual_rows)
    regrouped = regroup(parts, lambda part: (part["values"], (part["values"],)), "codes", cuts)
    for part in regrouped.parts:
        (codes,) = part["codes"]
        rows = source_rows(part, np.arange(len(codes)))
        assert rows.tolist() == np.flatnonzero(np.isin(values, codes)).tolist()
        part["doubled"] = (2 * codes,)
    regrouped.bring_back("doubled")
    assert joined([part["doubled"] for part in parts])[0].tolist() == (2 * values).tolist()
