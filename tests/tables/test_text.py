"""Our own kernels write the same text as Arrow and Python would."""

import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from hdbgeo.tables.floats import float_text
from hdbgeo.tables.splicing import spliced

SHORT = st.builds(lambda n, k: n / 10**k, st.integers(-(10**16), 10**16), st.integers(0, 12))
ROUNDED = st.builds(round, st.floats(-2e6, 2e6), st.integers(0, 10))


@given(st.lists(st.none() | st.floats() | SHORT | ROUNDED, max_size=40), st.integers(0, 3))
@example([0.0, -0.0, 1e-6, 9.99e-7, 999_999.999_999_999, 1e6, 1e10, -7.0, 0.1 + 0.2, 5e-324], 0)
def test_floats_are_written_as_by_arrow(values, skipped):
    array = pa.array(values, pa.float64())[skipped:]
    expected = array.cast(pa.string()).to_pylist()
    assert float_text(array, False).to_pylist() == expected
    marked = [text + ".0" if text and text.lstrip("-").isdigit() else text for text in expected]
    assert float_text(array, True).to_pylist() == marked


@given(st.data(), st.integers(0, 5))
def test_pieces_are_spliced_row_by_row(data, rows):
    text = st.text(max_size=70)
    pieces = data.draw(st.lists(text | st.lists(text, min_size=rows, max_size=rows), min_size=1))
    given_as = [p if isinstance(p, str) else pa.array(["", *p])[1:] for p in pieces]
    expected = "".join(p if isinstance(p, str) else p[row] for row in range(rows) for p in pieces)
    assert spliced(given_as, rows).tobytes() == expected.encode()
