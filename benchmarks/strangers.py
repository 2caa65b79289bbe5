"""Open-set identification, with London's subjects split into training, enrolled and strangers."""

import numpy as np

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.disguised import lay_out, read_london


def trial(rows, seed, training, folder):
    names = np.random.default_rng(seed).permutation(rows.subject.unique())
    parts = names[:training], *np.array_split(names[training:], 2)
    train, enrolled, strangers = (rows[rows.subject.isin(part)] for part in parts)
    workspace = curate.Workspace(folder / "workspace")
    curate.train_matcher(workspace, lay_out(train, folder / "train"))
    curate.enroll(workspace, lay_out(enrolled[enrolled.role == "gallery"], folder / "gallery"))
    known, unknown = (
        enrolled[enrolled.condition == "smile"],
        strangers[strangers.condition != "pose"],
    )
    right = [found.match for found in curate.identify(workspace, known.path)] == known.subject
    named = [found.match is not None for found in curate.identify(workspace, unknown.path)]
    return list(right), named


def main():
    options = arguments(__doc__, "london", splits=2)
    rows, results = read_london(options.london), []
    for training in 34, 52:
        right, named = [], []
        for seed in range(options.splits):
            with scratch() as folder:
                own = trial(rows, seed, training, folder)
            right, named = right + own[0], named + own[1]
        results.append((training, f"{sum(named)} of {len(named)}", np.mean(named), np.mean(right)))
    table(
        ("Training subjects", "Strangers' photos named", "Share", "Enrolled named rightly"), results
    )


if __name__ == "__main__":
    main()
