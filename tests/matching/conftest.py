from unittest.mock import patch

import pytest

from netinfer.matching.restricted import RestrictedSolve


@pytest.fixture
def searches():
    """Its `call_count` is the number of searches that were started."""
    original = RestrictedSolve.solve
    with patch.object(RestrictedSolve, "solve", autospec=True, side_effect=original) as counted:
        yield counted
