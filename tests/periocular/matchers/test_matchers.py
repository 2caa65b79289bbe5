import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

from data_manifests.errors import CurateError
from periocular.descriptors.base import Descriptor
from periocular.matchers.cohort import CohortNormalised
from periocular.matchers.distance import ChiSquare, Euclidean
from periocular.matchers.fusion import LearntSum, MinMaxSum, WeightedSum
from periocular.matchers.lda import fit_lda
from periocular.matchers.pose import PoseAllowance
from periocular.matchers.subspace import Lda
from periocular.storage import load_state, save_state

SIGNAL, NOISE = Descriptor("signal", None), Descriptor("noise", None)
SUBJECTS = np.arange(24).repeat(4)


@pytest.fixture
def features():
    random = np.random.default_rng(0)
    signal = random.random((24, 1, 30))[SUBJECTS] + 0.5 * random.random((96, 2, 30))
    return {"signal": signal.astype(np.float32), "noise": random.random((96, 2, 30), np.float32)}


def scores_of(matcher, features):
    matcher.fit(features, SUBJECTS)
    templates = matcher.encode(features)
    return matcher.compare(templates[:5], templates[5:])


@pytest.mark.parametrize("width", [30, 200], ids=["more samples", "more features"])
def test_lda_solves_scipys_generalised_eigenproblem(width):
    random = np.random.default_rng(0)
    samples = (random.normal(size=(24, width))[SUBJECTS] + random.normal(size=(96, width))).astype(
        np.float32
    )
    means = np.array([samples[k == SUBJECTS].mean(axis=0) for k in range(24)])[SUBJECTS]
    within, between = (np.cov(part.T, bias=True) for part in (samples - means, means))
    theirs = linalg.eigh(between, within + 2 * np.trace(within) / width * np.eye(width))[1][
        :, :-6:-1
    ]
    assert np.abs(fit_lda(samples, SUBJECTS, 5)[1]) == pytest.approx(np.abs(theirs), abs=1e-3)


def test_chi_square_is_summed_over_both_eyes(features):
    eyes = features["signal"].swapaxes(0, 1).astype(float)
    theirs = sum(additive_chi2_kernel(eye[:5], eye[5:]) for eye in eyes)
    assert scores_of(ChiSquare(SIGNAL), features) == pytest.approx(theirs, rel=1e-4)


def test_equation_7_does_not_saturate_whatever_the_scale(features):
    features["signal"] *= 1000
    matcher = Euclidean(SIGNAL)
    ours = scores_of(matcher, features)
    distance = sum(cdist(eye[:5], eye[5:]) for eye in features["signal"].swapaxes(0, 1))
    assert ours == pytest.approx(np.exp(-0.1 * matcher.scale_ * distance), rel=1e-3)
    assert 0.1 < np.median(ours) < 0.9


def test_equation_11(features):
    first, second = (scores_of(Euclidean(part), features) for part in (SIGNAL, NOISE))
    fused = WeightedSum([Euclidean(SIGNAL), Euclidean(NOISE)], (0.99, 0.01))
    assert scores_of(fused, features) == pytest.approx(0.99 * first + 0.01 * second, rel=1e-4)


def test_a_probes_min_max_score_does_not_depend_on_other_probes(features):
    fused = MinMaxSum([ChiSquare(SIGNAL), ChiSquare(NOISE)])
    together, templates = scores_of(fused, features), fused.encode(features)
    assert fused.compare(templates[:1], templates[5:]) == pytest.approx(together[:1])
    assert 0 <= together.min() < together.max() <= 1


def test_learnt_weights_favour_the_part_that_knows_something(features):
    fused = LearntSum([ChiSquare(SIGNAL), ChiSquare(NOISE)])
    fused.fit(features, SUBJECTS)
    assert fused.weights_[0] > 1.5 * fused.weights_[1]


def test_a_cohort_marks_down_a_face_that_resembles_everyone(features):
    matcher = CohortNormalised(Euclidean(SIGNAL))
    matcher.fit(features, SUBJECTS)
    faces = np.concatenate([features["signal"].mean(axis=0)[None], features["signal"][:20]])
    restored = CohortNormalised(Euclidean(SIGNAL))
    restored.restore(matcher.state())
    templates = restored.encode({"signal": faces})
    plain = matcher.inner.compare(templates[:, :-1], templates[:, :-1])
    taken_off = plain - restored.compare(templates, templates)
    assert taken_off == pytest.approx(taken_off.T, abs=1e-4)
    assert taken_off.mean(axis=1).argmax() == 0
    assert cdist(matcher.cohort_, matcher.inner.encode(features)).min() > 1


def test_a_difference_in_pose_is_made_up_for_by_at_most_one_deviation(features):
    turns = np.resize(np.float32([0, 20, 40, 80]), 96)
    features["turn"] = np.stack([turns, turns * np.nan], axis=1)[..., None]
    matcher, restored = PoseAllowance(Lda(SIGNAL)), PoseAllowance(Lda(SIGNAL))
    matcher.fit(features, SUBJECTS)
    restored.restore(matcher.state())
    templates = restored.encode(features)
    plain = matcher.inner.compare(templates[:, :-1], templates[:, :-1])
    added = (restored.compare(templates, templates) - plain) / plain[
        SUBJECTS[:, None] != SUBJECTS
    ].std()
    assert added[0, :5] == pytest.approx([0, 0.25, 1, 1, 0], abs=1e-4)
    assert added == pytest.approx(added.T, abs=1e-4)


def test_two_different_eyes_have_no_score(features):
    features["signal"][:5, 0] = features["signal"][5:, 1] = np.nan
    assert np.isnan(scores_of(ChiSquare(SIGNAL), features)).all()


def test_a_damaged_or_newer_file_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "model.npz"
    monkeypatch.setattr("periocular.storage.FORMAT_VERSION", 99)
    save_state(path, {"weights": np.arange(3)})
    assert list(load_state(path)["weights"]) == [0, 1, 2]
    monkeypatch.undo()
    with pytest.raises(CurateError, match="newer"):
        load_state(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(CurateError, match="damaged"):
        load_state(path)
