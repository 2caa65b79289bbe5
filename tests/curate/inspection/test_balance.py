import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from curate.inspection.balance import _tie, find_balance, find_proxies, label_columns
from curate.inspection.files import File
from curate.inspection.leaks import find_leaks, mended_splits
from curate.inspection.results import Tally
from data_manifests.attributes import Catalogue


def file(number, split, photo=None, subjects=(), **labels):
    values = {name: {bool(value)} for name, value in labels.items()}
    photo = number if photo is None else photo
    return File(str(number), "kept", None, None, 1, 1, photo, photo, {split}, {*subjects}, values)


@given(st.lists(st.integers(1, 300), min_size=4, max_size=4))
def test_a_tie_agrees_with_scipy_and_numpy(cells):
    correlation, chance = _tie(Tally(*cells[:2], 0), Tally(*cells[2:], 0))
    first, second = np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)
    assert correlation == pytest.approx(np.corrcoef(first, second)[0, 1], abs=1e-9)
    assert chance == pytest.approx(chi2_contingency(np.reshape(cells, (2, 2))).pvalue)


def test_only_real_skews_and_ties_are_named():
    random, files = np.random.default_rng(0), []
    for number in range(1000):
        male, split = number % 2, "test" if number < 200 else "train"
        makeup, glasses, old = random.random(3) < (
            0.7 * (1 - male),
            0.3,
            0.1 + 0.3 * (number < 200),
        )
        labels = {"male": male, "female": not male, "eye_makeup": makeup, "eyeglasses": glasses}
        files.append(file(number, split, old=old, **labels))
    columns = label_columns(files, catalogue := Catalogue())
    balance = find_balance(files, columns, catalogue)
    assert {name: own.uneven for name, own in balance.items()} == {
        **dict.fromkeys(("male", "eye_makeup", "eyeglasses"), False),
        "old": True,
    }
    assert balance["eye_makeup"].by_group["female"].share == pytest.approx(0.7, abs=0.05)
    (proxy,) = find_proxies(columns, catalogue)
    assert (proxy.attribute, proxy.other, proxy.among_yes) == ("eye_makeup", "male", 0)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["train", "val", "test"]),
            st.integers(0, 12),
            st.sets(st.sampled_from("aAbcdef"), max_size=1),
        ),
        max_size=12,
    )
)
def test_the_mended_splits_have_no_leak_and_move_nothing_without_one(rows):
    files = [file(number, *row) for number, row in enumerate(rows)]
    mended = mended_splits(files)
    assert bool(find_leaks(files)) == any({mended[f.source]} != f.splits for f in files)
    assert not find_leaks([file(n, mended[str(n)], *row[1:]) for n, row in enumerate(rows)])
