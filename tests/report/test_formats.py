"""Each format holds the same findings, and a user's text stays text in all of them."""

import re
import shutil
import subprocess
from html import unescape
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader

VISIBLE = [r"<script>alert(1)</script>", r"\input{x}", "#read(", "50%", "a_b", "|c|", "$x$", "*y*"]
SECTIONS = [
    "Verdicts",
    "Failures and errata",
    "Taken on trust",
    "Dependencies",
    "Lemmas",
    "Constants",
]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def text_of(path):
    return "".join("".join(page.extract_text().split()) for page in PdfReader(path).pages)


def test_html_is_self_contained_and_inert(reports, hostile):
    source = reports["html"].read_text("utf-8")
    page = Page(source)
    assert page.text.count(hostile) >= 7
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert not page.values("src")
    assert not re.search(r"url\((?!data:)|@import", source)
    assert len(set(page.values("id"))) == len(page.values("id"))
    assert set(page.values("href")) - {"data:,"} <= {f"#{name}" for name in page.values("id")}


def test_markdown_keeps_text_as_text(reports, hostile):
    page = Page(MarkdownIt().enable("table").render(reports["md"].read_text("utf-8")))
    assert page.text.count(hostile) >= 6
    assert not {"script", "em", "img"} & {tag for tag, _ in page.tags}
    assert all(link.startswith("#") for link in page.values("href"))


def test_pdf_keeps_text_as_text(reports):
    text = text_of(reports["pdf"])
    assert all(text.count(each) >= 6 for each in VISIBLE)


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")
def test_latex_compiles_and_keeps_text_as_text(reports):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-jobname=typeset", "report.tex"]
    run = subprocess.run(
        command, cwd=reports["tex"].parent, capture_output=True, input=b"", check=False
    )
    if missing := re.search(rb"File `(\w+\.sty)' not found", run.stdout):
        pytest.skip(f"TeX lacks {missing[1].decode()}")
    assert run.returncode == 0, run.stdout[-2000:]
    text = text_of(reports["tex"].with_name("typeset.pdf"))
    assert all(text.count(each) >= 6 for each in VISIBLE)


@pytest.mark.parametrize("suffix", ["html", "md", "tex"])
def test_sections_stand_in_order_and_no_folder_is_shown(reports, suffix):
    source = unescape(reports[suffix].read_text("utf-8"))
    headings = re.findall(r"(?:<h2>|^## .*</a>|^\\section.*\{\})([\w ]+)", source, re.MULTILINE)
    assert headings == [*SECTIONS, "Reproducing"]
    assert str(reports[suffix].parent) not in source


def test_a_failure_has_its_witness_values_and_dependents(reports):
    source = reports["md"].read_text("utf-8")
    finding = source[source.index("Failures and errata") :].split("### ")[1]
    x = re.search(r"False at \$x = (\d+)/(\d+)\$, where \$x\^\{2\} .*?([\d.]+)\$", finding)
    assert float(x[3]) == pytest.approx((int(x[1]) / int(x[2])) ** 2, rel=1e-5)
    assert "It may affect [downstream](#l-downstream)." in finding


def test_the_graph_tells_a_lemma_from_what_it_uses(reports):
    source = reports["md"].read_text("utf-8")
    assert dict(re.findall(r'\["(\w+) \((.*)\)"\]', source)) == {
        "tangent": "holds",
        "square": "refuted",
        "downstream": "own steps hold, but not all it uses",
        "deviation": "holds, given cited results",
    }
    assert re.findall(r"n\d --> n\d", source) == ["n1 --> n2", "n2 --> n3"]
