import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attributes.consensus import RANK, Claim, annotator_weights, krippendorff_alpha, resolve
from data_manifests.attributes import Catalogue

excluded_by = Catalogue().excluded_by
claims = st.lists(
    st.builds(
        Claim,
        st.sampled_from(["young", "old", "male"]),
        st.sampled_from(list(RANK)),
        st.sampled_from([True, False, None]),
    ),
    max_size=8,
)


def values(*stack):
    return {
        name: label.value
        for name, label in resolve([Claim(*c) for c in stack], excluded_by).items()
    }


def test_one_higher_claim_outranks_many_lower():
    assert values(("male", "table", False), *[("male", "keyword", True)] * 5) == {"male": False}


def test_a_yes_says_no_to_what_it_excludes_but_a_no_says_nothing():
    assert values(("old", "keyword", True)) == {"old": True, "young": False}
    assert values(("old", "annotator", False)) == {"old": False}
    assert values(("old", "keyword", True), ("young", "annotator", True)) == {
        "old": False,
        "young": True,
    }


def test_a_tie_or_a_contradiction_is_unknown():
    assert values(("old", "table", True), ("old", "table", False)) == {"old": None}
    assert values(("old", "keyword", True), ("young", "keyword", True)) == {
        "old": None,
        "young": None,
    }


@given(claims, st.randoms())
def test_order_does_not_matter_and_no_face_is_young_and_old(stack, random):
    labels = resolve(stack, excluded_by)
    assert resolve(random.sample(stack, len(stack)), excluded_by) == labels
    assert not all(name in labels and labels[name].value for name in ("young", "old"))


def simulated(accuracies, seed):
    random = np.random.default_rng(seed)
    truth = random.random(150) < 0.4
    table = np.array([truth ^ (random.random(150) > accuracy) for accuracy in accuracies], float)
    table[random.random(table.shape) < 0.3] = np.nan
    return table, {
        i: {n: bool(v) for n, v in enumerate(column) if v == v} for i, column in enumerate(table.T)
    }


@pytest.mark.parametrize("seed", range(3))
def test_alpha_is_that_of_the_krippendorff_package(seed):
    table, votes = simulated((0.9, 0.8, 0.7), seed)
    assert krippendorff_alpha(votes) == pytest.approx(
        krippendorff.alpha(table, level_of_measurement="nominal")
    )


def test_a_guesser_gets_little_weight():
    weights = annotator_weights(simulated((0.95, 0.95, 0.9, 0.5), 0)[1])
    assert 4 * weights[3] < min(weights[0], weights[1], weights[2])


def test_what_a_random_review_implies_is_fit_to_test_on_too():
    assert resolve([Claim("male", "annotator", True, drawn=True)], excluded_by)["female"].drawn
    assert not resolve([Claim("male", "annotator", True)], excluded_by)["female"].drawn
