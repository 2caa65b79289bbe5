"""How well the built-in measures find each trait with no label, and whom they favour.

Their constants were chosen on CelebA's images 1 to 5,000, and on 2,223 of FairFace's faces.
"""

import csv
from pathlib import PurePath

import cv2
import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import curate
from attributes.measures import MEASURED, measure
from benchmarks.common import arguments, table
from benchmarks.labelled import workspace_of
from curate.corpus.stored import stored_face
from periocular.crops import Band

_BEST = 0.05
_LAST_FOR_CHOOSING = 5000


def measured_faces(workspace):
    """The kept records, their measures, and the lightness (CIE L*) of their cheeks."""
    records, values, lightness = curate.list_records(workspace, "kept"), [], []
    for row in workspace.db.records.of(record.id for record in records):
        band = Band.of(*stored_face(workspace, row["image_id"]).open())
        cheeks = band.pixels[78:94, np.r_[30:70, 122:162]]
        values.append(measure(band))
        lightness.append(np.median(cv2.cvtColor(cheeks.copy(), cv2.COLOR_RGB2LAB)[..., 0]))
    return records, np.array(values), np.array(lightness)


def best_of(values):
    return np.argsort(-values)[: round(_BEST * len(values))]


def precision_table(records, values):
    numbers = np.array([int(PurePath(record.source).stem) for record in records])
    rows = []
    for name, column in zip(MEASURED, values.T, strict=True):
        if name == "thin_eyebrows":  # CelebA has no such label.
            continue
        truth = np.array([record.labels[name] for record in records], bool)
        row = [name, truth.mean()]
        for part in numbers <= _LAST_FOR_CHOOSING, numbers > _LAST_FOR_CHOOSING:
            auc = roc_auc_score(truth[part], column[part])
            row += [truth[part][best_of(column[part])].mean(), f"{auc:.2f}"]
        rows.append(row)
    halves = "Best 5% of 1 to 5,000", "AUC", "Best 5% of 5,001 to 10,000", "AUC"
    table(("Measure", "True among all", *halves), rows)


def group_table(records, values, lightness, labels):
    with labels.open(newline="") as file:
        perceived = {PurePath(row["file"]).name: row["race"] for row in csv.DictReader(file)}
    groups = np.array([perceived[PurePath(record.source).name] for record in records])
    names = sorted(set(groups))
    rows = [("All faces", *((groups == name).mean() for name in names), "")]
    for trait, column in zip(MEASURED, values.T, strict=True):
        shares = ((groups[best_of(column)] == name).mean() for name in names)
        rows.append((trait, *shares, f"{spearmanr(column, lightness).statistic:+.2f}"))
    table(("Share of the best 5%", *names, "Correlation with lightness"), rows)


def main():
    options = arguments(__doc__, "celeba", "fairface", "work")
    records, values, _ = measured_faces(workspace_of("celeba", options.celeba, options.work))
    precision_table(records, values)
    faces = measured_faces(workspace_of("fairface", options.fairface, options.work))
    group_table(*faces, options.fairface / "fairface_label_val.csv")


if __name__ == "__main__":
    main()
