import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from periocular.quality import percentile


@given(arrays(np.uint8, (5, 7)), st.floats(0, 100))
def test_a_percentile_is_numpys(tones, percent):
    assert percentile(tones, percent) == pytest.approx(np.percentile(tones, percent))
