"""The samples in the README and the docs run as printed."""

import re

import c_library
import pytest
from c_library import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def samples(page, language):
    """The page's fenced blocks in one language, each with the number of its opening line."""
    text = page.read_text(encoding="utf-8")
    blocks = re.finditer(rf"^```{language}\n(.*?)^```$", text, flags=re.MULTILINE | re.DOTALL)
    return [(text.count("\n", 0, block.start()) + 1, block[1]) for block in blocks]


def page_name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if samples(page, "python")], ids=page_name)
def test_python_samples_run_in_order(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {"__name__": "__main__"}
    for line, code in samples(page, "python"):
        # The padding makes a traceback point at the page's own lines.
        exec(compile("\n" * line + code, page, "exec"), namespace)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.name}:{line}")
        for page in PAGES
        for line, code in samples(page, "c")
        if "int main(" in code
    ],
)
def test_complete_c_samples_compile_and_run(code, tmp_path, tmp_path_factory):
    source = tmp_path / "sample.c"
    source.write_text(code, encoding="utf-8")
    run(c_library.installed(tmp_path_factory.getbasetemp()).build(source, tmp_path / "sample"))


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
