"""Analysis on the fixture bundle, so that retraining cannot break a test of rule logic."""

from creak.api import Workspace
from tests.java import ROOT

BUNDLE = ROOT / "tests/fixtures/released/bundle"
OVERRIDES = {"model": BUNDLE, "history": False}
_WORKSPACE = Workspace(ROOT, OVERRIDES, use_cache=False)


def find_findings(root, source, path="src/main/java/Shop.java"):
    """Return the findings of `source` as the file `path` in the project at `root`."""
    return _WORKSPACE.with_root(root, OVERRIDES).analyze_text(root / path, source).findings
