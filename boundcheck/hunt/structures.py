"""Random goals with sums, quantifiers, functions, events and expectations."""

import re
from functools import cache
from random import Random
from typing import Final

from boundcheck.hunt.damage import near_miss
from boundcheck.hunt.generation import VARIABLES, random_integer, random_premises, random_term
from boundcheck.hunt.oracle import random_point
from boundcheck.kernel.proofs import Evident
from boundcheck.language import read_text
from boundcheck.language.document import Statement
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.domains import defined
from boundcheck.logic.finiteness import asserted, claimed
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import (
    SCALARS,
    TRUE,
    Op,
    Sort,
    Term,
    apply,
    make,
    substitute,
    subterms,
    variable,
)

_DECLARATIONS: Final = """
real a, b, c, f(x), g(x), h(x, y), s(int k), t(int k)
int m, n, u(int k)
predicate V(x), W(x)
event A, B, C, F(int k)
random X, Y, Z(int k)
"""
# Hypotheses, and a claim. Many claims are false at an empty range, an event of mass 0 or the like.
# `[k: t]` is a sum from m to n, `{k: t}` a product, and `all k:` a quantifier over that range.
_LAWS: Final = """
[k: s(k) + t(k)] = [k: s(k)] + [j: t(j)]; [k: a*s(k)] = a*[k: s(k)]; [k: a] = (n - m + 1)*a
m <= n + 1 |- [k: a] = (n - m + 1)*a; m <= n |- [k: s(k + 1) - s(k)] = s(n + 1) - s(m)
all k: s(k) <= t(k) |- [k: s(k)] <= [k: t(k)]; all k: s(k) < t(k) |- [k: s(k)] < [k: t(k)]
m <= n, all k: s(k) > 0 |- [k: s(k)] > 0; m <= n, all k: s(k) >= 0 |- s(m) <= [k: s(k)]
m <= n, all k: s(k) <= a |- [k: s(k)] <= (n - m + 1)*a; [k: s(k)^2] >= 0; [k: 0*s(k)] = 0
abs([k: s(k)]) <= [k: abs(s(k))]; [k: s(k)] = [k: s(m + n - k)]; n < m |- [k: s(k)] = 0
m <= n |- [k: s(k)] = s(m) + sum(k from m + 1 to n: s(k)); m = n |- [k: s(k)] = s(n)
m <= n + 1 |- sum(k from m to n + 1: s(k)) = [k: s(k)] + s(n + 1); [k: s(k)/s(k)] >= 0
[k: s(k)] = sum(k from m + 1 to n + 1: s(k - 1)); floor([k: u(k)]) = [k: u(k)]
m <= 1, 1 <= n |- [k: s(k)] = sum(k from m to 1: s(k)) + sum(k from 2 to n: s(k))
n >= 0 |- sum(k from 1 to n: k) = n*(n + 1)/2; n >= 0 |- sum(n from 1 to n: n) <= n^2
n >= 0, a != 1 |- sum(k from 0 to n: a^k) = (1 - a^(n + 1))/(1 - a); m >= 1 |- [k: 1/k^2] <= 2
m >= 1, m <= n |- [k: 1/(k*(k + 1))] = 1/m - 1/(n + 1); [i: sum(j from m to i: s(j)^2)] >= 0
sum(k from a to b: 1) >= 0; sum(k from m to n where s(k) > 0: s(k)) >= [k: s(k)]
m <= n + 1 |- {k: a} = a^(n - m + 1); all k: s(k) > 0 |- {k: s(k)} > 0; n < m |- {k: s(k)} = 1
all k: 0 <= s(k) <= t(k) |- {k: s(k)} <= {k: t(k)}; all k: 0 <= s(k) <= 1 |- {k: s(k)} <= 1
all k: s(k) > 0 |- ln({k: s(k)}) = [k: ln(s(k))]; {k: exp(s(k))} = exp([k: s(k)])
m >= 1, m <= n |- {k: (k + 1)/k} = (n + 1)/m
m <= n |- {k: s(k)} = s(m)*product(k from m + 1 to n: s(k))
0 < a < 1 |- sum(k from 0 to infinity: a^k) = 1/(1 - a); sum(k from m to infinity: b/2^k) = 2*b/2^m
m >= 1 |- sum(k from m to infinity: 1/(k*(k + 1))) = 1/m; sum(k from 1 to infinity: 1/k^2) <= 2
-1 < a < 1 |- sum(k from 1 to infinity: a^(2*k)) >= 0; sum(k from 1 to infinity: 1/k) >= 0
all k: s(k) >= a |- s(m) >= a; m <= n, all k: s(k) >= a |- s(n) >= a; a = b |- f(a) = f(b)
forall x: f(x) >= 0 |- f(a) + f(b) >= 0; forall x > 0: f(x) <= b, a > 0 |- f(a) <= b
forall int k: f(k) > 0 |- f(a) > 0; forall int k: f(k) > 0, floor(a) = a |- f(a) > 0
nondecreasing(f), a <= b |- f(a) <= f(b); nonincreasing(f) |- f(max(a, b)) <= f(a)
nondecreasing(f), nondecreasing(g), a <= b |- f(g(a)) <= f(g(b)); f(a) != f(b) |- a != b
nondecreasing(f), f(a) < f(b) |- a < b; forall x: f(x) <= g(x) |- forall y: f(y) - 1 < g(y)
forall x, y: h(x, y) <= h(y, x) |- h(a, b) = h(b, a); u(m) > 0 |- u(m) >= 1; f(a/a) = f(1)
forall x where V(x): f(x) <= b, V(a) |- f(a) <= b; V(a), a = b |- V(b); V(a) or not V(b)
forall x where V(x): W(x), not W(a) |- not V(a); f(a) > 0 |- exists x: f(x) > 0
exists x: f(x) > a, a >= b |- exists y: f(y) > b; forall x: f(x) > 0 |- exists x: f(x) > 0
exists x where V(x): f(x) <= a, forall x where V(x): f(x) >= b |- b <= a
exists x: forall y: h(x, y) > 0 |- forall y: exists x: h(x, y) > 0; exists x: x > a
forall y: exists x: h(x, y) > 0 |- exists x: forall y: h(x, y) > 0; exists int k: a < k < b
m <= n, all k: s(k) > 0 |- exists k from m to n: s(k) > 0; all k: k <= n; all k: 1/k != 0
forall x: x^2 + a^2 >= 2*a*x; a > 0 |- forall x > a: ln(x) < x; forall int k: k^2 >= k
m <= n, all k: s(k + 1) <= s(k) |- s(n) <= s(m); all k: s(k) <= t(k) |- all j: s(j) < t(j) + 1
s(m) >= 0, all k: s(k + 1) >= s(k) |- all k: s(k) >= 0
a = argmin(x where V(x): f(x)), V(b) |- f(a) <= f(b)
m <= n |- s(m) <= max(k from m to n: s(k)); m <= n, all k: s(k) < a |- max(k from m to n: s(k)) < a
m <= n |- min(k from m to n: s(k)) <= max(k from m to n: s(k))
bounded(f, 0, 1) |- sup(x: f(x)) <= 1
bounded(f, 0, 1), V(a) |- f(a) <= sup(x where V(x): f(x)); a < b |- sup(x where a < x < b: x) <= b
m <= n |- max(k from m to n: s(k) + t(k)) <= max(k from m to n: s(k)) + max(k from m to n: t(k))
Pr(A or B) <= Pr(A) + Pr(B); Pr(A and B) >= Pr(A) + Pr(B) - 1; Pr(not A) = 1 - Pr(A); Pr(A) <= 1
A ⊆ B |- Pr(A) <= Pr(B); Pr(A) <= Pr(B) |- A ⊆ B; Pr(A xor C) <= Pr(A xor B) + Pr(B xor C)
Pr(B) > 0 |- Pr(A | B) <= 1; Pr(B) > 0 |- Pr(A | B)*Pr(B) = Pr(A and B); Pr(A | A) = 1
Pr(A and B) = Pr(A)*Pr(B); Pr(A) = 0 |- Pr(A and B) = 0; Pr(A) = 1 |- surely(A); E[I(A)] = Pr(A)
0 < Pr(B) < 1 |- Pr(A) = Pr(A | B)*Pr(B) + Pr(A | not B)*Pr(not B); a <= b |- Pr(X > b) <= Pr(X > a)
Pr(exists k from m to n: F(k)) <= [k: Pr(F(k))]; E[[k: Z(k)]] = [k: E[Z(k)]]
E[a*X + b*Y] = a*E[X] + b*E[Y]; E[a + 0*X] = a; X <= Y |- E[X] <= E[Y]; X < a |- E[X] < a
X >= 0, a > 0 |- Pr(X >= a) <= E[X]/a; E[X^2] >= 0; abs(E[X]) <= E[abs(X)]; E[X*Y] = E[X]*E[Y]
E[(X - E[X])^2] = E[X^2] - E[X]^2; 0 <= X <= 1 |- E[X^2] <= E[X]; E[X/X] = 1; E[X] > 0 |- X > 0
X > 0 |- E[ln(X)] <= E[X] - 1; E[exp(X)] >= 1 + E[X]; Pr(B) > 0, X <= a |- E[X | B] <= a
X >= 0 |- E[X*I(A)] <= E[X]; E[max(X, Y)] >= E[X]; forall x: f(x) >= 0 |- E[f(X)] >= 0
X <= Y |- E_D[X] <= E_U[Y]; X <= Y |- E_D[X] <= E_D[Y]; Pr_D(A) + Pr_U(A) <= 2; Pr_D(A) = Pr_U(A)
"""
_SHORTHAND: Final = (
    (r"\[(\w): ((?:[^\[\]]|E\[[^\]]*\])*)\]", r"sum(\1 from m to n: \2)"),
    (r"\{(\w): ([^}]*)\}", r"product(\1 from m to n: \2)"),
    (r"\ball (\w):", r"forall \1 from m to n:"),
)
_PARAMETER: Final = variable("k", Sort.INT)


@cache
def laws() -> list[Goal]:
    text = _LAWS.strip()
    for short, long in _SHORTHAND:
        text = re.sub(short, long, text)
    return [read_law(law) for law in re.split("[;\n]", text)]


def read_law(law: str) -> Goal:
    assumed, _, claim = law.rpartition("|-")
    lines = [
        _DECLARATIONS,
        "distribution D, U" if "_D" in law else "",
        f"assume {assumed}" if assumed else "",
        f"show {claim}",
    ]
    (lemma,) = read_text("\n".join(["lemma law", *lines])).lemmas
    if lemma.diagnostics:
        raise ValueError(f"{law}: {lemma.diagnostics[0].message}")
    *given, shown = (line for line in lemma.lines if isinstance(line, Statement))
    return _closed([link.formula for line in given for link in line.links], shown.formula)


def _closed(premises: list[Term], claim: Term) -> Goal:
    free = claim.free.union(*(premise.free for premise in premises))
    names = sorted(free, key=lambda name: (name.name, name.sort))
    return Goal(tuple(names), tuple(premises), claim)


def random_structured_goal(rng: Random) -> Goal:
    """A law with random terms for some of its letters, and perhaps with a flaw."""
    law, names = rng.choice(laws()), rng.sample(VARIABLES, rng.choice([1, 2, 2, 3]))
    values = {
        letter: value
        for letter in law.variables
        if rng.random() < 0.35 and (value := _stand_in(rng, letter, names)) is not None
    }
    claim = substitute(law.claim, values)
    premises = [substitute(premise, values) for premise in law.premises if rng.random() < 0.93]
    numbers = [name for name in _closed(premises, claim).variables if name.sort in SCALARS]
    if numbers and rng.random() < 0.3:
        premises += random_premises(rng, numbers, random_point(rng, numbers))[:2]
    if values and rng.random() < 0.7:
        # That a series converges, or a supremum is finite, is left for the prover to show.
        needs = [need for need in conjuncts(defined(claim)) if need is not TRUE]
        premises += [need for need in needs if all(t.op is not Op.EXISTS for t in subterms(need))]
    goal = _closed([*map(asserted, premises)], claimed(claim))
    return near_miss(rng, goal, Evident(claim))[0] if rng.random() < 0.15 else goal


def _stand_in(rng: Random, letter: Term, names: list[Term]) -> Term | None:
    depth = rng.choice([0, 1, 1, 2])
    match letter.name:
        case "a" | "b" | "c":
            return random_term(rng, [*names, *names, apply("g", names[:1])], depth)
        case "m" | "n":
            return random_integer(rng, names)
        case "s" | "t":
            parts = [_PARAMETER, _PARAMETER, apply("t", [_PARAMETER]), *names[:1]]
            return make(Op.LAMBDA, _PARAMETER, random_term(rng, parts, depth))
        case "X" | "Y":
            parts = [apply("X", [OUTCOME]), apply("Y", [OUTCOME]), *names[:1]]
            return make(Op.LAMBDA, OUTCOME, random_term(rng, parts, depth))
        case "A" | "B" | "C":
            one, other = (apply(name, [OUTCOME], Sort.BOOL) for name in rng.sample("ABC", 2))
            events = [make(Op.NOT, one), make(rng.choice([Op.AND, Op.OR]), one, other)]
            return make(
                Op.LAMBDA, OUTCOME, rng.choice([*events, apply("X", [OUTCOME]) >= names[0]])
            )
    return None
