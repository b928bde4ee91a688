import json
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import get_args

import pytest

from boundcheck.hunt.damage import damaged_json
from boundcheck.hunt.generation import VARIABLES, random_term
from boundcheck.kernel.certificate import FORMAT, TermTable, from_json, read_terms, to_json
from boundcheck.kernel.check import check_proof, obligation
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Combination, Conjunction, Evident, Have, Part, Proof, Rule
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import ONE, Op, Sort, apply, make, number, variable

x = variable("x")
log = make(Op.LN, x)


def argument(premise, claim):
    """A proof of the claim from ln x <= x - 1, whether or not it follows."""
    goal = Goal((x,), (premise,), claim)
    positive = Evident(x > 0)
    tangent = Rule(log <= x - 1, "ln_tangent", (x,), (positive,))
    step = Combination(claim, ONE, (Part(ONE, (Evident(tangent.claim),)),))
    whole = obligation(goal)
    return goal, Have(whole, (tangent,), Conjunction(whole, (positive, step)))


def test_a_proof_survives_json_with_its_sharing():
    goal, proof = argument(x > 0, log < x)
    data = json.loads(json.dumps(to_json(proof)))
    read = from_json(data)
    assert not check_proof(goal, read).needs_solver
    assert to_json(read) == data
    assert read.lemmas[0].conditions[0] is read.then.parts[0]


def test_terms_survive_json():
    rng, table = Random(0), TermTable()
    terms = [random_term(rng, VARIABLES, 4) for _ in range(200)]
    terms += [apply("f\n'", [x, ONE], Sort.INT), number(Fraction(-(10**5000), 3))]
    indices = [table.index(term) for term in terms]
    read = read_terms(json.loads(json.dumps(table.rows)))
    assert [read[index] for index in indices] == terms


@pytest.mark.parametrize(("premise", "claim"), [(x > 0, log < x - 1), (x >= 0, log < x)])
def test_no_damage_makes_a_false_claim_pass(premise, claim):
    goal, proof = argument(premise, claim)
    rng, data = Random(0), to_json(proof)
    for _ in range(1000):
        with pytest.raises(Rejected):
            check_proof(goal, from_json(damaged_json(rng, data)))


def test_dropping_a_needed_step_is_rejected():
    goal, proof = argument(x > 0, log < x)
    data = to_json(proof)
    data["nodes"][-1]["lemmas"] = []
    with pytest.raises(Rejected, match="not evident"):
        check_proof(goal, from_json(data))


def evident(*terms):
    node = {"by": "evident", "claim": {"term": len(terms) - 1}}
    return {"format": FORMAT, "terms": list(terms), "nodes": [node]}


@pytest.mark.parametrize(
    "data",
    [
        *(None, [], {}, {"format": FORMAT, "terms": [], "nodes": []}),
        evident(["true"]) | {"format": FORMAT + 1},
        *(evident(["number", text]) for text in ("1/0", "1 2", "1\0002", "1e9", "0.5", 1, "")),
        evident(["not", 0]),
        evident(["true"], ["not", -1]),
        evident(["true"], ["ln", 0]),
        evident(["true"], *(["and", k, k] for k in range(80))),
    ],
)
def test_malformed(data):
    with pytest.raises(Rejected):
        from_json(data)


def test_the_manual_shows_the_format_and_lists_the_nodes():
    page = (Path(__file__).parents[2] / "docs/certificates.md").read_text("utf-8")
    shown = json.loads(page.split("```json")[1].split("```")[0])
    assert shown == to_json(argument(x > 0, log < x)[1].lemmas[0])
    assert all(f"| `{kind.__name__.lower()}` |" in page for kind in get_args(Proof))
