"""Binders, events and hidden constants are read as meant, printed back, or refused clearly."""

import pytest

from boundcheck.language import read_claim, read_formula, read_text
from boundcheck.logic.printing import show

HEAD = """lemma a
  real f(x), a(int k), t, δ
  int n
  predicate V(h)
  event A, B, C
  random X, loss(h)
"""


def formula(text, head=HEAD):
    document = read_text(f"{head}  show {text}")
    assert not document.diagnostics, document.diagnostics[0]
    return document.lemmas[0].lines[0].formula


@pytest.mark.parametrize(
    "text",
    [
        "forall k from 1 to n: a_k <= a_{k+1}",
        "forall x, y where x <= y: exists z > 0: f(x) <= z*f(y)",
        "sum(k from 1 to ∞: a_k) <= product(k from 1 to n where k != 2: k(k + 1))",
        "product(k from 1 to ∞: a_k) > 0",
        "inf(h where V(h): f(h)) <= max(k from 1 to n: a_k)",
        "t = argmin(h where V(h): E[loss(h)])",
        "nondecreasing(f) and bounded(a, 0, t)",
        "Pr((A ⊕ B) ∖ C | Aᶜ) <= E[X*I(A) | |X| > 1]",
        "not (A ⊆ B ∪ C)",
        "X <= E[X] + loss(t)",
    ],
)
def test_what_is_printed_reads_back(text):
    printed = show(formula(text))
    assert show(formula(printed)) == printed


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a_1 + a_n <= a_{n+1}", "a(1) + a(n) <= a(n + 1)"),
        ("∀ x > 0: f(x) > 0", "forall real x where x > 0: f(x) > 0"),
        ("Pr[A ∩ Bᶜ] = 0", "Pr(A and not B) = 0"),
        ("X >= 0", "surely(X >= 0)"),
        ("$\\sum_{k=1}^{n} k$ > 0", "sum(k from 1 to n: k) > 0"),
    ],
)
def test_two_spellings_mean_the_same(one, other):
    assert formula(one) is formula(other)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("show forall k >= 1: a(k) > 0", "expected an integer"),
        ("show f > 0", "takes 1 argument"),
        ("show sum(k where k > 0: a(1)) > 0", "needs limits"),
        ("show argmin(h: f(h)) > 0", "many values"),
        ("show Pr(A ∩ B ∪ C) > 0", "ambiguous"),
        ("show Pr(t > 0) > 0", "nothing here is random"),
        ("show X <= 1 implies E[X] <= 1", "surely"),
        ("show exists c: X <= c", "surely"),
        ("example Pr = [1], X = [1], t = E[X]", "a table cannot"),
        ("assume t = O(n)", "cannot be hidden"),
        ("show t <= 1 - O(n)", "cannot be hidden"),
        ("show t = 1 + O(n)", "ambiguous"),
        ("show t = Õ(n)", "hiding"),
        ("show t <= n when t > 0", "hides no constant"),
        ("show t ≲ n by constant δ", "depending on"),
        ("assume with probability 1 - δ: t > 0", "no probability"),
        ('cite "x" with probability 1 - δ for each h where V(h): f(h) > 0', "integers"),
    ],
)
def test_doubtful_lines_are_refused(line, said):
    faults = read_text(f"{HEAD}  {line}\n  show t = t").diagnostics
    assert said in " ".join(f"{fault.message} {fault.hint}" for fault in faults)


def test_the_new_words_remain_names_where_they_can():
    names = "lemma a\n real E, I, O, sum, event, random\n"
    assert (
        show(formula("E(I + O) <= sum*event + random", names)) == "E*(I + O) <= sum*event + random"
    )


def test_a_bound_name_is_no_variable_of_a_lone_claim():
    (lemma,) = read_claim("sum(k from 1 to n: k(k + 1)) >= 0", integers=["n"]).lemmas
    assert [name.name for name in lemma.variables] == ["n"]
    assert read_formula("forall x, y: x <= y + z").names == {"z": "z"}


def test_an_inherited_event_is_stated_in_this_lemmas_terms():
    document = read_text("""
        def radius(n) = 1/n
        lemma inner
          real err, n, δ
          let r = radius(n)
          cite "a bound" with probability 1 - δ: err <= r
          show with probability 1 - δ: err <= r
        lemma outer
          real loss, m, δ
          let size = 2*m
          use inner(err = loss, n = size) with probability 1 - δ
    """)
    inherited = document.lemma("outer").lines[0]
    assert [link.statement for link in inherited.links] == ["loss <= radius(size)"]
