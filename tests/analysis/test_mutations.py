"""Every named constant of the bundled papers matters: just past its best value, a step fails."""

from functools import cache

import pytest

from boundcheck.analysis.searches import refute
from boundcheck.goals.steps import steps_of
from boundcheck.run.pool import Crew
from boundcheck.run.sources import PAPERS, Sources

# A value past the best, by about 1% where the search found that, and the lemma that then fails.
MUTATIONS = {
    "wang-zhou": {
        "c_batch": ("254", "batch_is_enough"),
        "c_batch_log": ("15.9", "batch_is_enough"),
        "view_error": ("0.062", "view_after_batch"),
        "pair_error": ("0.126", "potential"),
        "c_ratio": ("7.95", "case_4"),
        "c_potential": ("7.95", "potential"),
        "c_choice": ("1.99", "lemma_2_size"),
        "c_choice_log": ("3.98", "lemma_2_size"),
    },
    "zhang-chaudhuri": {
        "c_sigma": ("21.7", "size_in_general"),
        "c_sigma_log": ("202000000", "fact_1_size"),
        "c_weighted": ("625", "lemma_10_errors"),
        "c_unlabelled": ("5.1", "lemma_10_errors"),
        "c_unlabelled_scale": ("83.5", "lemma_10_errors"),
        "c_unlabelled_log": ("1e-300", "lemma_10_errors"),
        "c_realizable": ("765", "fact_1_size"),
        "c_realizable_log": ("0.64", "fact_1_size"),
        "c_guarantee": ("63.5", "lemma_10_covered"),
        "c_target": ("8.05", "lemma_2_step"),
        "c_stop": ("5.95", "lemma_4_sound"),
        "c_halt": ("47.2", "lemma_4_stops"),
        "c_halt_size": ("68", "lemma_4_size"),
        "c_halt_log": ("0.00127", "lemma_4_size"),
        "c_1": ("28000000", "lemma_5_size"),
        "c_erm": ("3.98", "lemma_12_target_term"),
        "c_self_bound": ("143", "self_bounding"),
        "c_kept": ("6350", "lemma_13_absorb"),
        "c_kept_sigma": ("34.2", "lemma_13_sum"),
        "c_kept_target": ("25", "lemma_13_sum"),
        "c_absorb_target": ("3430", "lemma_11_absorb"),
        "c_absorb_sigma": ("138", "lemma_11_absorb"),
        "c_2": ("725000000", "size_in_general"),
        "c_nonadaptive": ("3000", "algorithm_4_size"),
        "c_nonadaptive_log": ("0.00077", "algorithm_4_size"),
        "c_3": ("14800", "theorem_4_realizable"),
        "c_4": ("12300000000", "theorem_4_agnostic"),
        "c_5_factor": ("252", "theorem_5_cost"),
        "c_13": ("88000", "corollary_2_labels"),
        "c_low_noise": ("28.8", "lemma_5_width"),
    },
}


@cache
def sources_of(paper):
    return Sources([paper])


def goals_of(lemma, document):
    lines = steps_of(document.lemma(lemma), document)
    steps = [step for line in lines for step in line if step.kind in ("have", "show", "use")]
    return [obligation for step in steps for obligation in step.obligations]


@pytest.mark.parametrize("paper", PAPERS)
def test_every_constant_is_mutated(paper):
    documents = sources_of(paper).documents({})
    assert {name for document in documents for name in document.consts} == set(MUTATIONS[paper])


@pytest.mark.parametrize(
    ("paper", "name"), [(paper, name) for paper in MUTATIONS for name in MUTATIONS[paper]]
)
def test_a_step_fails_past_the_best_value(paper, name):
    value, lemma = MUTATIONS[paper][name]
    sources = sources_of(paper)
    (home,) = (each for each in sources.documents({}) if lemma in [own.name for own in each.lemmas])
    before = [obligation.goal for obligation in goals_of(lemma, home)]
    after = goals_of(lemma, sources.document(home.path, {name: value}))
    changed = [obligation for obligation in after if obligation.goal not in before]
    # Only the refuter runs, and with growing effort, so that the goals that hold cost little.
    attempts = ((goal, seconds) for seconds in (0.02, 0.2, 3, 30) for goal in reversed(changed))
    assert any(refute(Crew(), *attempt).verdict == "refuted" for attempt in attempts)
