import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from attributes.selection import Pool, choose


def unlabelled(measures):
    none = np.zeros(len(measures), bool)
    return Pool(np.full(len(measures), np.nan), none, none, measures=measures)


def test_a_measure_gets_a_rare_trait_both_positives_and_negatives():
    random = np.random.default_rng(0)
    truth = random.random(10_000) < 0.03
    chosen = choose(unlabelled(3 * truth + random.normal(size=len(truth))), 96, random)
    assert 16 <= truth[chosen].sum() <= 48


def test_keyword_claims_are_still_checked_beside_the_measures_favourites():
    claims = np.r_[np.ones(50), np.zeros(50), np.full(900, np.nan)]
    none = np.zeros(len(claims), bool)
    pool = Pool(claims, none, none, measures=np.arange(1000.0))
    chosen = claims[choose(pool, 30, np.random.default_rng(0))]
    assert ((chosen == 1).sum(), (chosen == 0).sum(), np.isnan(chosen).sum()) == (10, 10, 10)


@given(st.integers(0, 40), st.integers(0, 50), st.integers(0, 2**32))
def test_with_a_measure_no_face_comes_twice_and_tables_come_last(size, count, seed):
    random = np.random.default_rng(seed)
    settled, suspects, faceless = random.random((3, size)) < 0.3
    measures = np.where(faceless, np.nan, random.normal(size=size))
    pool = Pool(random.choice([0, 1, np.nan], size), settled, suspects, measures=measures)
    chosen = choose(pool, count, random)
    assert len(chosen) == len(set(chosen)) == min(size, count)
    assert settled[chosen].sum() == max(len(chosen) - (~settled).sum(), 0)
