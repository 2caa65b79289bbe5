"""What the attributes add to a match: on spoilt probes of CFP, and with a small training set."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import curate
from attributes.models import AttributeModels
from benchmarks import disguises
from benchmarks.common import parser_of, scratch, table
from benchmarks.people import features_of, read_cfp
from curate.classifiers.saved import load_attribute_models
from curate.evaluation.differences import differences
from curate.evaluation.trials import Trial
from curate.recognition.methods import build_matcher
from periocular.alignment import eye_distance
from periocular.matchers.base import subset

RADII = 1, 3, 9, 12
# Each method without the attributes, and with them.
METHODS = {"fused": "fused", "umlbp-lda": "umlbp-lda+attributes", "umlbp": "umlbp+attributes"}


def masked(pixels, eyes):
    middle, distance = eyes.mean(axis=0), eye_distance(eyes)
    outline = [(0, 0.18), (1.05, 0.42), (0.85, 1.5), (0, 1.9), (-0.85, 1.5), (-1.05, 0.42)]
    corners = (middle + distance * np.array(outline)).round().astype(np.int32)
    return cv2.fillPoly(pixels.copy(), [corners], (150, 190, 220), cv2.LINE_AA)


def side_lit(pixels, eyes):
    """Warm light from one side."""
    across = (np.arange(pixels.shape[1]) - eyes[:, 0].mean()) / eye_distance(eyes)
    light = (0.7 + 0.45 * np.tanh(2 * across))[:, None] * (1.1, 0.9, 0.65)
    return (pixels * light).clip(0, 255).astype(np.uint8)


SPOILT = {
    "small": partial(disguises.small, 18),
    "blurred": partial(disguises.blurred, 0.04),
    "masked": masked,
    "other light": side_lit,
}


def all_models(workspaces):
    """Every attribute once, from the first workspace that has it."""
    parts, names = [], []
    for workspace in workspaces:
        models = load_attribute_models(curate.Workspace(workspace))
        parts.append(models.only(set(models.names) - set(names)))
        names += parts[-1].names
    arrays = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("weights", "intercepts", "calibration")
    )
    return AttributeModels(parts[0].recipe, names, *arrays)


def with_spoilt_probes(cfp, each, folder):
    """The first fold trains. The second has a few probes a person, in every condition."""
    tested = cfp[(cfp.fold == "1") & (cfp.groupby("subject").cumcount() <= each)]
    probes = tested[(tested.role == "probe") & tested.path.map(disguises.eyes_in).notna()]
    spoilt = [
        probes.assign(
            path=[
                disguises.save(edit(*disguises.load(path)), folder / name / f"{number}.jpg")
                for number, path in enumerate(probes.path)
            ],
            condition=name,
        )
        for name, edit in SPOILT.items()
    ]
    return pd.concat([cfp[cfp.fold == "0"].assign(role="train"), tested, *spoilt])


def trial(matcher, rows, features, training):
    subjects = np.array(rows.subject, str)
    features = {d.name: features[d.name] for d in matcher.descriptors}
    matcher.fit(subset(features, training), subjects[training])
    probes, gallery = (np.flatnonzero(rows.role == role) for role in ("probe", "gallery"))
    scores = matcher.compare(*(matcher.encode(subset(features, own)) for own in (probes, gallery)))
    return Trial(probes, gallery, subjects[probes], subjects[gallery], scores, 0)


def compare(models, rows, features):
    conditions = {name: (rows.condition == name).to_numpy() for name in ("web", *SPOILT)}
    train = rows[rows.role == "train"]
    few = train[train.subject.isin(train.subject.unique()[:20])].groupby("subject").head(3)
    for people, training in (125, train.index), (20, few.index):
        for plain, fused in METHODS.items():
            pair = build_matcher(fused, RADII, models), build_matcher(plain, RADII, None)
            trials = {str(n): [trial(m, rows, features, training)] for n, m in enumerate(pair)}
            for d in differences(trials, conditions):
                without = (trials["1"][0].part(conditions[d.condition]).ranks == 1).mean()
                gains = points(d.rank1, *d.rank1_interval), points(d.eer, *d.eer_interval)
                yield plain, people, d.condition, float(without), *gains


def points(*rates):
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * rate for rate in rates))


def main():
    parser = parser_of(__doc__, "cfp", each=4)
    parser.add_argument("workspaces", type=Path, nargs="+", help="they have attribute models")
    options = parser.parse_args()
    models = all_models(options.workspaces)
    matchers = [build_matcher(name, RADII, models) for name in METHODS.values()]
    descriptors = list({d.name: d for matcher in matchers for d in matcher.descriptors}.values())
    with scratch() as folder:
        rows = with_spoilt_probes(read_cfp(options.cfp), options.each, folder)
        rows, features = features_of(rows, descriptors, with_flawed=True)
    print(f"{', '.join(models.names)}\n{rows[rows.role == 'probe'].condition.value_counts()}")
    header = "Method", "Trained on", "Probes", "Rank-1 without", "Rank-1 gained", "Change in EER"
    table(header, compare(models, rows, features))


if __name__ == "__main__":
    main()
