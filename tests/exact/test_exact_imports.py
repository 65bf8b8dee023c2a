"""The separation of computation from display in the package."""

from helpers.workbook import ROOT


def test_only_the_facade_modules_import_display():
    paths = (ROOT / "xclass" / "exact").glob("*.py")
    importers = {path.stem for path in paths if "xclass.exact.display" in path.read_text(encoding="utf-8")}
    assert importers == {"model", "equations", "results", "identify"}
