"""Damaged files for each reader, which must give a document or an `InputError`."""

from random import Random
from typing import Final

from boundcheck.goals.steps import steps_of
from boundcheck.hunt.damage import damaged_text
from boundcheck.language import InputError, read_text

_BOUND: Final = """const c = 4
def rate(x, k) = x^(k/(2*k - 1))
lemma first "A title"
  real x, α
  int n
  let y = √x + ⌈α⌉
  assume small: 0 < x ≤ 1, α >= 1, n >= 2
  example x = 1/2, α = 1, n = 2
  cite "a source": x² <= c*rate(x, α)
  have max(x, 1e-3) <= abs(y) or not x = 0
  show ln(1 + x) <= x  # a comment
    < 2(n + 1)
lemma second
  real t
  assume 0 < t <= 1
  use first(x = t, α = 2, n = 3)
  erratum "a slip": 5t < binom(4, 2)/factorial(3)
"""
_LATEX: Final = r"""lemma first
  real x, delta
  int n
  assume $0 < x \le 1$, $\delta \in (0, 1)$, $n \geq \left\lceil \frac{8}{x^2} \right\rceil$
  show $\sqrt{\frac{2\ln(1/\delta)}{n}} \le \max\{x, e^{-n x}\} \cdot \log_2 \frac1\delta + |x|$
"""
_PAPER: Final = r"""\documentclass{article}
\newcommand{\eps}{\varepsilon}
\begin{document}
\begin{lemma}\label{first}
% boundcheck: real $\eps$
% boundcheck: assume $0 < \eps \le 1$
Let $0 < \eps \le 1$. % a comment
\begin{align*}
  \ln(1 + \eps) &\le \eps \\
  &\le \sqrt{\eps}.
\end{align*}
\end{lemma}
\end{document}
"""
_SMTLIB: Final = """(set-logic QF_NIRA)
(set-info :source |a note|)
(declare-const x Real)
(declare-fun n () Int)
(declare-const p Bool)
(define-fun twice ((t Real)) Real (* 2.0 t))
(assert (! (=> p (> x 0.5)) :named first))
(assert (let ((y (/ x 3))) (and (distinct y (to_real (mod n 2))) (<= (ite p y (- y)) (twice x)))))
(check-sat)
"""
SAMPLES: Final = (
    ("sample.bound", _BOUND),
    ("latex.bound", _LATEX),
    ("sample.tex", _PAPER),
    ("sample.smt2", _SMTLIB),
)
_PIECES: Final = [
    *"()[]{}|$\\\"'^_,.:;=<-!#%&\n\t 0\0\ufeff²√⌊∑é",
    *("9^9^9^9", "1e99999", "((((((((", "sum", "forall", "_"),
]


def damaged_file(rng: Random) -> tuple[str, str]:
    """A file's name and text."""
    name, text = rng.choice(SAMPLES)
    return name, damaged_text(rng, text, _PIECES + text.split())


def read_and_plan(name: str, text: str) -> bool:
    """Whether the file is free of errors. Any exception is a fault."""
    try:
        document = read_text(text, name)
    except InputError:
        return False
    for lemma in document.lemmas:
        if not lemma.diagnostics:
            steps_of(lemma, document)
    return not document.diagnostics
