import pytest

from hingebox.reading import sheet


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few hundred rows span many blocks, as a long one in a pipe does."""
    monkeypatch.setattr(sheet.Sheet, "whole", lambda *_: None)
    monkeypatch.setattr(sheet, "HEAD_BYTES", 600)
    monkeypatch.setattr(sheet, "MAX_BLOCK_BYTES", 400)
    monkeypatch.setattr(sheet, "FOOTER_BYTES", 100)
