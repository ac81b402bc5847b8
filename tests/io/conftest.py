import pytest


@pytest.fixture(scope="module", params=["as text", "typed by pandas", "in blocks"])
def either_size(request):
    """Whatever holds of a small file must hold of a large one, whose numbers pandas reads."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "as text":
            patch.setattr("netinfer.io.delimited._LARGE", 0)
        if request.param == "in blocks":
            patch.setattr("netinfer.io.delimited._BLOCK", 30)
            patch.setattr("netinfer.io.delimited._BLOCK_PER_COLUMN", 0)
        yield
