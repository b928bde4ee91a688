import pytest

import boundcheck
from boundcheck.goals.judge import certify
from boundcheck.kernel.check import obligation
from boundcheck.kernel.proofs import Evident, Have
from boundcheck.language.diagnostics import Span
from boundcheck.language.document import Lemma
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import variables_of
from boundcheck.report.derivation.context import is_range
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.reading import Reader
from boundcheck.report.derivation.writing import write
from boundcheck.report.formats import markdown
from boundcheck.report.model import Claim, Link

HOSTILE = r"<script>alert(1)</script> \input{x} #read('x') 50% a_b |c| $x$ *y* [z](w) `v` & Erdős ε̃"

PAPER = f"""
const c = 3
def σ(n, δ) = ln(1/δ)/n

lemma tangent "{HOSTILE}"
  note "{HOSTILE}"
  real x
  assume x > 0
  erratum "{HOSTILE}": ln(1 + x) <= x/c
  show ln(1 + x) <= x

lemma deviation "Hoeffding"
  real err, n, δ, ε
  assume 0 < δ < 1, ε > 0
  assume enough: n >= ln(1/δ)/ε
  cite "{HOSTILE}": err <= σ(n, δ)
  show err <= ε

lemma square
  real x
  assume x > 0
  use tangent
  show x <= x^2
  show x >= 0

lemma downstream
  real x
  assume x > 0
  use square
  show ln(1 + x) <= 2x
"""


@pytest.fixture(scope="package")
def hostile():
    return HOSTILE


@pytest.fixture(scope="package")
def reports(tmp_path_factory):
    """One paper's report in each format, by suffix."""
    folder = tmp_path_factory.mktemp("reports")
    (paper := folder / "paper.bound").write_text(PAPER, "utf-8")
    made = {suffix: folder / f"report.{suffix}" for suffix in ("html", "md", "tex", "pdf")}
    for path in made.values():
        boundcheck.write_report(paper, output=path, title=HOSTILE, timeout=60, repair=0, jobs=1)
    return made


@pytest.fixture
def argue():
    """The derivation of a certificate made by hand, as lines of Markdown."""

    def argue(premises, claim, proof):

        goal = Goal(tuple(variables_of(*premises, claim)), tuple(premises), claim)
        certificate = certify(goal, Have(obligation(goal), (proof,), Evident(obligation(goal))))
        numbered = [premise for premise in premises if not is_range(premise)]
        citations = {each: (Link(f"({n})", ""),) for n, each in enumerate(numbered, 1)}
        reader = Reader(Notation(Lemma("", Span("")), {}), citations, frozenset(goal.variables))
        derivation = write(reader.read(certificate), reader.spell)
        text = markdown.blocks([Claim((), lines=derivation.lines)])
        return text.replace("](#)", "").replace("[(", "(").strip().splitlines(), derivation

    return argue
