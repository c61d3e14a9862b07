from tests.fidelity.conftest import read  # noqa: F401
