"""Fit `periocular/screen.npz`: the screen's three scores, and their limits.

The faces are from FairFace's training set (Kärkkäinen and Joo, 2021, CC BY 4.0), CFP (Sengupta
and others, 2016), ORL (AT&T Laboratories Cambridge), the British Museum's portrait busts and
ImageNet's animals. ORL gives true black-and-white photos of young adults. The demo and the tests
use it too, so they say nothing of the screen's accuracy.

The limits, and the figures that this prints, come from folds that left each face out.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.linalg import solve
from sklearn.linear_model import LogisticRegression

from benchmarks import screen_sets as sets
from benchmarks.common import table
from curate.duplicates.registration import decoded
from curate.ingest.analysis import analyse_picture
from curate.workflows.orl import orl_faces
from periocular import screen
from periocular.alignment import FACE, eye_distance
from periocular.finders import DEFAULT_FINDER
from periocular.finders.mediapipe.detection import detect
from periocular.finders.mediapipe.mesh import MARGIN, fit_mesh, refine
from periocular.finders.mediapipe.networks import FAR_DETECTOR, NEAR_DETECTOR, Square
from periocular.image import Picture

_FOLDS = 4
# The share of FairFace's adults that lie over each limit.
_ADULTS_OVER = {"child": 0.001, "young": 0.039, "artwork": 0.005, "animal": 0.001}
_MOST_OF_A_GROUP = 0.05
# What is fitted for each range of ages. It does not matter how old an adult is.
_YEARS, _ADULT_YEARS = {0: 6, 3: 6, 10: 15}, 25
_RIDGE, _LOGISTIC_C = 1e4, 1e-3
# Where the values of one block of the network end, and the next one's begin.
_BLOCK_ENDS = 32, 288, 2336


def described(faces, variations, *, hiding=False):
    """(faces, 1 + variations, 2, values): each face as it is, then varied."""
    random = np.random.default_rng(0)

    def vary(face):
        chance = random.random() if hiding else 1
        if chance < 0.3:
            face = (sets.masked if chance < 0.15 else sets.eyes_only)(face, random)
        return sets.varied(face, random)

    return np.array(
        [
            np.float16([*map(screen.describe, [face, *(vary(face) for _ in range(variations))])])
            for face in faces
        ]
    )


def animal_faces(photos, found):
    """Whatever looks most like a face in each photo, since the finder itself lets few through."""
    for path in photos:
        if path in found and found[path].confidence >= 15:  # A person is with the animal.
            continue
        picture = Picture(path.read_bytes())
        whole = Square(
            np.array([picture.width, picture.height]) / 2, max(picture.width, picture.height)
        )
        meshes = [
            refine(picture, fit_mesh(picture, replace(box, side=MARGIN * box.side)))[0]
            for detector in (NEAR_DETECTOR, FAR_DETECTOR)
            for box in detect(detector, picture, whole, 0.3)
        ]
        if meshes := [m for m in meshes if m.presence > -6 and eye_distance(m.eyes) > 20]:
            yield FACE.crop(picture, max(meshes, key=lambda mesh: mesh.presence).eyes)


def orl_pixels():
    for _, _, photo in orl_faces():
        analysis = analyse_picture(Picture.from_pixels(photo), DEFAULT_FINDER, screened=False)
        if analysis.face:
            yield decoded(analysis.thumbnail)


def spread_of(values):
    """One scale for each block, so that a value that is nearly always 0 is not blown up."""
    blocks = np.split(values.var(axis=0, dtype=np.float32), _BLOCK_ENDS)
    return np.concatenate([np.full_like(block, np.sqrt(block.mean())) for block in blocks])


def fit_youth(values, ages, groups, is_counted, adults):
    """The weights, and each face's score by the fold that left it out.

    It is a ridge regression of age. Alone it holds 9% of one group's adults, so the ages of such
    groups are raised until none has more than its share held. None is lowered, which would only
    hold more adults. The groups are needed here alone: the score never asks which one a face is of.
    `adults` are more faces, which are fitted and not scored.
    """
    mean, spread = values.mean(axis=(0, 1)), spread_of(values[:, 0])
    values, folds = (values - mean) / spread, np.arange(len(values)) % _FOLDS
    years = [_YEARS.get(age, _ADULT_YEARS) for age in ages]
    members = groups[:, None] == np.unique(groups)
    # The fit is linear in its targets, so each group's shift is fitted once, and scaled later.
    targets = np.column_stack([years, members]).astype(np.float32)
    adult = np.r_[_ADULT_YEARS - np.mean(years), np.zeros(members.shape[1])].astype(np.float32)
    targets -= targets.mean(axis=0)
    adults = (adults.reshape(-1, len(mean)) - mean) / spread
    parts = [values[folds == fold].reshape(-1, len(mean)) for fold in range(_FOLDS)]
    grams = [part.T @ part for part in parts]
    sums = [values[folds == fold].sum(axis=1).T @ targets[folds == fold] for fold in range(_FOLDS)]
    gram = sum(grams) + adults.T @ adults + _RIDGE * np.eye(len(mean), dtype=np.float32)
    total = sum(sums) + np.outer(adults.sum(axis=0), adult)
    scores = np.empty_like(targets)
    for fold in range(_FOLDS):
        weights = solve(gram - grams[fold], total - sums[fold], assume_a="pos")
        scores[folds == fold] = values[folds == fold, 0] @ weights
    mix = np.r_[1.0, np.zeros(members.shape[1])]
    is_adult = is_counted & (ages >= 20)
    for _ in range(80):
        years = scores @ mix
        limit = np.quantile(years[is_adult], _ADULTS_OVER["young"])
        at_most = np.array(
            [np.quantile(years[own & is_adult], _MOST_OF_A_GROUP) for own in members.T]
        )
        mix[1:] = np.maximum(mix[1:] + 0.7 * (limit - at_most), 0)
    weights = -solve(gram, total, assume_a="pos") @ mix / spread
    return weights, weights @ mean - scores @ mix


def fit_kind(examples, people, others):
    """The weights that tell `examples` from people, and the left-out scores of both.

    `others` are more people, who are fitted and not scored.
    """
    mean, spread = people[:, 0].mean(axis=0, dtype=np.float32), spread_of(people[:, 0])

    def fit(examples, people):
        yes, *no = (part.reshape(-1, len(mean)) for part in (examples, people[::3], others))
        values = (np.concatenate([yes, *no]) - mean) / spread
        model = LogisticRegression(C=_LOGISTIC_C).fit(values, np.arange(len(values)) < len(yes))
        weights = model.coef_[0] / spread
        return weights, model.intercept_[0] - weights @ mean

    weights, constant = fit(examples, people)
    scores = np.empty(len(examples)), np.empty(len(people))
    for fold in range(_FOLDS):
        left_out = [np.arange(len(part)) % _FOLDS == fold for part in (examples, people)]
        own, shift = fit(examples[~left_out[0]], people[~left_out[1]])
        for score, part, rows in zip(scores, (examples, people), left_out, strict=True):
            score[rows] = part[rows, 0] @ own + shift - constant
    return weights, *scores


def main():
    options = sets.parser(__doc__, "fairface_train", "cfp", "busts", "imagenet").parse_args()

    def pixels(found):
        return (decoded(face.thumbnail) for face in found.values())

    people = {
        person.path: person for person in sets.fairface(options.fairface_train)[: sets.FITTED]
    }
    bust_photos = sorted(options.busts.glob("*.jpg"))
    animals = sets.animal_photos(options.imagenet)
    faces, portraits, busts, with_animals = (
        sets.find_faces(paths, options.cache)
        for paths in (
            list(people),
            sorted(options.cfp.glob("*/frontal/0[1-4].jpg")),
            bust_photos,
            animals,
        )
    )
    _, ages, groups = map(np.array, zip(*(people[path] for path in faces), strict=True))
    is_usable = np.array([face.is_usable for face in faces.values()])
    values = described(pixels(faces), 1, hiding=True)
    orl = described(orl_pixels(), 5)
    others = described(pixels(portraits), 1, hiding=True)
    others = np.concatenate([part[:, :, 1].reshape(-1, orl.shape[-1]) for part in (others, orl)])

    weights, scores, left_out = {}, {}, {}
    weights["young"], scores["young"] = fit_youth(
        values.mean(axis=2, dtype=np.float32), ages, groups, is_usable, orl.mean(axis=2)
    )
    scores["child"] = scores["young"]
    for kind, examples in (
        ("artwork", described(pixels(busts), 40)),
        ("animal", described(animal_faces(animals, with_animals), 15)),
    ):
        weights[kind], left_out[kind], scores[kind] = fit_kind(
            examples[:, :, 1], values[:, :, 1], others
        )
    limits = {
        kind: np.quantile(scores[kind][is_usable & (ages >= 20)], 1 - share)
        for kind, share in _ADULTS_OVER.items()
    }
    file = Path(screen.__file__).with_name("screen.npz")
    np.savez(file, weights=np.float32(list(weights.values())), **limits)

    is_held = scores["young"] > limits["young"]
    bands = {"0 to 9": ages < 10, "10 to 19": ages == 10, "20 and over": ages >= 20}
    table(
        ("Look young", *bands),
        (
            (
                group,
                *(is_held[is_usable & own & (groups == group)].mean() for own in bands.values()),
            )
            for group in np.unique(groups)
        ),
    )
    is_caught = {kind: left_out[kind] > limits[kind] for kind in left_out}
    passing = np.array([face.is_usable for face in busts.values()])
    print(f"\nBusts that pass the quality limits: {passing.sum()} of {len(bust_photos)}.")
    print(f"Of those, held as artworks: {is_caught['artwork'][passing].sum()}.")
    print(f"Animals' faces held: {is_caught['animal'].sum()} of {len(is_caught['animal'])}.")


if __name__ == "__main__":
    main()
