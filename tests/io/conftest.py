import pytest


@pytest.fixture(scope="module", params=["as text", "typed by pandas"])
def either_size(request):
    """Whatever holds of a small file must hold of a large one, whose numbers pandas reads."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "typed by pandas":
            patch.setattr("netinfer.io.delimited._LARGE", 0)
        yield
