"""What `inspect` finds in CelebA photos with planted faults, beside cleanlab and CleanVision.

A twentieth of `male` and of `eyeglasses` is flipped, and 30 edited copies go into the other split.
Every flip counts, also on a photo whose face is held or is not found, and every other label that
is listed counts as a mistake, although some are CelebA's own errors. cleanlab brings no features,
so it gets curate's. It needs `pip install cleanlab`.
"""

import csv
import resource
import shutil
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

import curate
from benchmarks.common import arguments, run_curate, scratch, table
from benchmarks.edits import EDITS
from curate.tables.cells import write_csv

FLIPPED = ("male", "eyeglasses")


def plant(celeba, folder, first, photos, seed):
    """Writes photos/ and labels.csv. Gives the flipped labels, and each copy's original."""
    random = np.random.default_rng(seed)
    _, header, *lines = (celeba / "list_attr_celeba.txt").read_text().splitlines()
    columns = [header.lower().split().index(name) + 1 for name in FLIPPED]
    rows = {
        cells[0]: [
            "test" if random.random() < 0.2 else "train",
            *(cells[c] == "1" for c in columns),
        ]
        for cells in map(str.split, lines[first : first + photos])
    }
    (folder / "photos").mkdir(parents=True)
    for name in rows:
        shutil.copy(celeba / "images" / name, folder / "photos")
    names, flips = list(rows), set()
    for column, attribute in enumerate(FLIPPED, 1):
        for name in random.choice(names, photos // 20, replace=False).tolist():
            rows[name][column] ^= True
            flips.add((name, attribute))
    copies, unflipped = {}, sorted(set(names) - {name for name, _ in flips})
    originals = random.choice(unflipped, 30, replace=False).tolist()
    for number, (name, edit) in enumerate(zip(originals, cycle(EDITS.values()))):
        copy = f"copy{number:02}.jpg"
        (folder / "photos" / copy).write_bytes(edit(Image.open(folder / "photos" / name), random))
        rows[copy] = ["test" if rows[name][0] == "train" else "train", *rows[name][1:]]
        copies[copy] = name
    lines = ((f"photos/{name}", *row) for name, row in rows.items())
    (folder / "labels.csv").write_bytes(write_csv(("file", "split", *FLIPPED), lines))
    return flips, copies


def with_cpu_time(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = run_curate(*arguments).result
    return result, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def by_cleanvision(folder):
    from cleanvision import Imagelab

    lab = Imagelab(str(folder / "photos"), verbose=False)
    lab.find_issues({"near_duplicates": {}, "exact_duplicates": {}}, verbose=False)
    return lab.info["near_duplicates"]["sets"] + lab.info["exact_duplicates"]["sets"]


def by_cleanlab(folder):
    """With its default classifier, a logistic regression, at the better of two strengths."""
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.preprocessing import scale

    with (folder / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    features = curate.EyeFeatures(missing="nan").transform([folder / row["file"] for row in rows])
    found = ~np.isnan(features[:, 0])
    rows, features = np.array(rows)[found], scale(features[found])
    for name, strength in ("default", 1), ("tuned", 0.001):
        listed = set()
        for attribute in FLIPPED:
            labels = np.array([row[attribute] == "True" for row in rows], int)
            model = LogisticRegression(C=strength, max_iter=300)
            chances = cross_val_predict(model, features, labels, method="predict_proba")
            wrong = find_label_issues(labels, chances, n_jobs=1)
            listed |= {(Path(row["file"]).name, attribute) for row in rows[wrong]}
        yield f"cleanlab, {name} (C = {strength})", listed


def main():
    options = arguments(__doc__, "celeba", first=0, photos=2000, seed=0)
    with scratch() as work:
        flips, copies = plant(options.celeba, work, options.first, options.photos, options.seed)
        dataset = "-w", work / "workspace", work / "photos", "--labels", work / "labels.csv"
        found, inspecting = with_cpu_time("inspect", *dataset, "--output", work / "found")
        _, adding = with_cpu_time("add", *dataset)
        with_cpu_time("train-attributes", *dataset[:2])
        audit, _ = with_cpu_time("audit", *dataset[:2])
        with_cpu_time("models", "export", work / "model.npz", *dataset[:2])
        travelling = "--model", work / "model.npz", "--output", work / "scores.csv"
        _, describing = with_cpu_time("describe", "-w", work / "none", work / "photos", *travelling)
        table(
            ("Command", "CPU seconds", "Times `add`"),
            (
                (name, round(seconds), f"{seconds / adding:.2f}")
                for name, seconds in {
                    "add": adding,
                    "inspect": inspecting,
                    "describe": describing,
                }.items()
            ),
        )

        def leaks(name, groups):
            groups = [{Path(source).name for source in group} for group in groups]
            missed = [c for c, name in copies.items() if not any({c, name} <= g for g in groups)]
            others = sum(group.isdisjoint(copies) for group in groups)
            return name, len(copies) - len(missed), others, " ".join(missed) * (len(missed) < 6)

        table(
            ("Tool", f"Leaks found, of {len(copies)}", "Other groups", "Missed"),
            [
                leaks("inspect", (leak["sources"] for leak in found["leaks"])),
                leaks("CleanVision", by_cleanvision(work)),
            ],
        )

        def pairs(errors):
            return {(Path(error["source"]).name, error["attribute"]) for error in errors}

        def figures(listed):
            for names in FLIPPED, *([name] for name in FLIPPED):
                own, true = ({p for p in some if p[1] in names} for some in (listed, flips))
                hits = len(own & true)
                yield f"{hits / len(true):.1%} at {hits / max(len(own), 1):.1%}"

        ours = ("inspect", pairs(found["label_errors"])), ("audit", pairs(audit["suspects"]))
        table(
            ("Tool", "Flips found, at precision", *FLIPPED),
            ((name, *figures(listed)) for name, listed in (*ours, *by_cleanlab(work))),
        )


if __name__ == "__main__":
    main()
