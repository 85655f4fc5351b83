"""What changes in the tests when kernels run as plain Python, about a thousand times slower."""

import os

import pytest
from hypothesis import settings

from hdbgeo.native import plain

too_large_for_plain = pytest.mark.skipif(plain.ENABLED, reason="too large for plain Python kernels")
needs_compiler = pytest.mark.skipif(plain.ENABLED, reason="plain Python kernels are not compiled")


def fewer_examples_if_plain(test):
    if plain.ENABLED and "HDBGEO_TEST_EXAMPLES" not in os.environ:
        return settings(max_examples=12)(test)
    return test
