"""The written-out logarithm and exponential, against the C library's."""

import math

import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netboot.compiled.elementary import decay, logarithm

# Only compiled code can call them.
both = numba.njit(lambda x: (logarithm(x), decay(x)))


@given(st.floats(1e-300, 1e300) | st.floats(1e-9, 700))
def test_they_have_double_precision(x):
    assert both(x)[0] == pytest.approx(math.log(x), rel=1e-14, abs=1e-16)
    assert both(x)[1] == pytest.approx(math.exp(-x), rel=1e-12, abs=1e-300)
