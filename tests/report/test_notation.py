from boundcheck.language import read_text
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import variable
from boundcheck.report.derivation.notation import Notation


def test_spelling_a_term_does_not_compare_it_with_every_step(monkeypatch):
    normal, calls = Scope.normal, []
    monkeypatch.setattr(Scope, "normal", lambda *args: calls.append(args) or normal(*args))

    def work(steps):
        lines = "".join(f" show x^2 + {n} > 0\n" for n in range(1, steps))
        (lemma,) = read_text(f"lemma long\n real x\n{lines}").lemmas
        notation, x = Notation(lemma, {}), variable("x")
        calls.clear()
        notation.spell(x**3 + x**2 + x + 1, Scope())
        return len(calls)

    assert 0 < work(400) == work(200)
