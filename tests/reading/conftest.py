import pytest

from hingebox.reading import sheet


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few hundred rows span many blocks."""
    monkeypatch.setattr(sheet, "HEAD_BYTES", 600)
    monkeypatch.setattr(sheet, "MAX_BLOCK_BYTES", 400)
    monkeypatch.setattr(sheet, "FOOTER_BYTES", 100)
