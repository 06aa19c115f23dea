import re
import runpy
from pathlib import Path

import pytest

import netboot as nb

DOCS = Path(__file__).parents[1] / "docs"


def test_the_page_of_terms_is_up_to_date():
    page = runpy.run_path(DOCS / "make_terms.py")["page"]()
    assert (DOCS / "terms.md").read_text(encoding="utf-8") == page


def test_the_reference_lists_every_public_name():
    listed = re.findall(r":: netboot\.(\w+)", (DOCS / "api.rst").read_text(encoding="utf-8"))
    assert set(nb.__all__) <= set(listed)


@pytest.mark.parametrize("page", ["getting-started", "formulas", "results", "two-networks"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = (DOCS / f"{page}.md").read_text(encoding="utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        exec(block, names)
    assert any(isinstance(value, nb.BootstrapResults) for value in names.values())
