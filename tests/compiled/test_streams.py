"""The vectorisable logarithm, against the C library's."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netboot.compiled.streams import logarithm


@given(st.floats(1e-300, 1e300) | st.floats(2.0**-53, 1))
def test_the_logarithm_has_double_precision(x):
    assert logarithm(x) == pytest.approx(math.log(x), rel=1e-14, abs=1e-16)
