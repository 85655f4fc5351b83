"""Imports go one way, in the order of docs/architecture.md."""

import re

from tests.places import ROOT


def test_a_layer_imports_only_from_below():
    layers = re.findall(
        r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs/architecture.md").read_text(), re.M
    )
    assert {path.parent.name for path in ROOT.glob("hdbgeo/*/__init__.py")} <= set(layers)
    for path in ROOT.glob("hdbgeo/*/**/*.py"):
        own = path.relative_to(ROOT).parts[1]
        used = set(re.findall(r"(?:from|import) hdbgeo\.(\w+)", path.read_text())) & set(layers)
        assert used <= set(layers[layers.index(own) :]), path


def test_heavy_libraries_stay_in_their_layer():
    def importers(module):
        pattern = re.compile(rf"^\s*(import|from) {module}\b", re.M)
        return [path for path in ROOT.glob("hdbgeo/**/*.py") if pattern.search(path.read_text())]

    assert [path.name for path in importers("distributed")] == ["dask_pool.py"]
    assert {path.parent.name for path in importers("click")} == {"cli"}
    assert {path.parent.name for path in importers("numba")} == {"native"}
