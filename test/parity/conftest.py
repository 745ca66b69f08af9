import pytest


@pytest.fixture(autouse=True)
def emulate_mujoco(request, monkeypatch):
    """Models compile with MuJoCo 4.2's formulas in the files that ask for them."""
    if getattr(request.module, "COMPAT", False):
        monkeypatch.setenv("SUPPLE_COMPAT", "4.2")
