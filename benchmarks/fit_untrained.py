"""Fit the untrained method to CelebA: write its coefficients, and print its strangers' tails."""

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans

from benchmarks.common import arguments
from benchmarks.people import features_of, read_celeba
from curate.recognition.methods import build_matcher
from periocular.calibration import UNTRAINED_POWER, Tail
from periocular.descriptors.network import NETWORK
from periocular.matchers.base import mean_of_eyes
from periocular.matchers.untrained import COEFFICIENTS, LAYERS, projected, remoteness

# A type blends at least so many people, so that it is nobody's template.
TYPES, FEWEST_PEOPLE = 128, 8
# Each layer's channels, shrinkage, axes kept, and share of the squared distance.
SHAPES = {"embedding": (128, 1, 128, 0.6), "late": (256, 1, 40, 0.2), "middle": (128, 0.3, 32, 0.2)}


def whitening(maps, members, shrinkage, axes):
    """For (photos, places, channels): the axes that best tell people apart, at unit variance."""
    means = np.array([maps[members == k].mean(axis=0) for k in range(members.max() + 1)])
    within, total = (
        np.cov((maps - mean).reshape(-1, maps.shape[2]).T)
        for mean in (means[members], maps.mean(axis=0))
    )
    within += shrinkage * np.trace(within) / len(within) * np.eye(len(within))
    projection = linalg.eigh(total, within)[1][:, ::-1][:, :axes]
    return projection / np.sqrt(maps.shape[1] * np.trace(projection.T @ total @ projection))


def fit(values, subjects):
    members, fitted = np.unique(subjects, return_inverse=True)[1], {}
    # Strangers stay as far apart as their embeddings are, so the allowance for pose still fits.
    variance = values[:, LAYERS["embedding"]].var(axis=0).sum()
    for name, (channels, shrinkage, axes, share) in SHAPES.items():
        maps = values[:, LAYERS[name]].reshape(len(values), -1, channels)
        fitted[name] = whitening(maps, members, shrinkage, axes) * np.sqrt(share * variance)
    points = projected(values[:, LAYERS["embedding"]], fitted["embedding"])
    clusters = KMeans(TYPES, n_init=3, random_state=0).fit(points)
    people = np.array([len(set(members[clusters.labels_ == k])) for k in range(TYPES)])
    types = clusters.cluster_centers_[people >= FEWEST_PEOPLE]
    spread = np.percentile(remoteness(points, types), (50, 90))
    return fitted | {"types": types, "remoteness": spread}


def print_tails(rows):
    matcher = build_matcher("untrained", (), None)
    both, one = (features_of(rows, matcher.descriptors, eye=eye) for eye in (None, "left"))
    for eyes, sides in {4: (both, both), 3: (one, both), 2: (one, one)}.items():
        scores = matcher.compare(*(matcher.encode(features) for _, features in sides))
        strangers = np.not_equal.outer(*(own.subject.to_numpy() for own, _ in sides))
        tail = Tail.of(scores[strangers], 1000, power=UNTRAINED_POWER)
        print(f"{eyes} eyes: intercept {tail.intercept:.3f}, slope {tail.slope:.3f}")


def main():
    folder = arguments(__doc__, "celeba").celeba
    rows, features = features_of(read_celeba(folder), [NETWORK])
    fitted = fit(mean_of_eyes(features[NETWORK.name]), rows.subject)
    np.savez(COEFFICIENTS, **{name: array.astype(np.float16) for name, array in fitted.items()})
    print(f"{len(rows):,} photos of {rows.subject.nunique():,} people")
    print_tails(read_celeba(folder, fewest=4))


if __name__ == "__main__":
    main()
