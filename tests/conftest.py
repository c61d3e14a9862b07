import pytest


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """Points the sc2 backend at our own server."""
    from sc2bot.server.installation import write_installation

    root = write_installation(tmp_path / "game")
    monkeypatch.setenv("SC2PATH", str(root))
    return root
