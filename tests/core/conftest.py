import pytest

from hdbgeo.core import merging, nearest, neighbours, numbering, pairs, sites, spanning


@pytest.fixture(params=["whole", "tiny blocks"])
def blocks(request, monkeypatch):
    """With tiny blocks, a hundred points take the paths that otherwise need a hundred thousand."""
    if request.param == "tiny blocks":
        monkeypatch.setattr(merging, "SITES_PER_BLOCK", 13)
        monkeypatch.setattr(numbering, "_MOST_FOR_LEXSORT", 1)
        monkeypatch.setattr(sites, "_BLOCK_ROWS", 20)
        monkeypatch.setattr(spanning, "_SITES_PER_CHUNK", 11)
        monkeypatch.setattr(pairs, "_LEAVES_PER_CHUNK", 1)
        for module in spanning, neighbours, nearest:
            monkeypatch.setattr(module, "LEAVES_PER_CHUNK", 2 if module is neighbours else 1)
