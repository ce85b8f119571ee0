import pytest

from hingebox.reading import sheet


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few hundred rows span many blocks."""
    monkeypatch.setattr(sheet, "BLOCK_CHARACTERS", 400)
    monkeypatch.setattr(sheet, "BLOCK_CHARACTERS_PER_COLUMN", 1)
    monkeypatch.setattr(sheet, "FOOTER_CHARACTERS", 100)
