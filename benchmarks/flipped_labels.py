"""How many of the labels that `label --table` has flipped `audit` finds, and at what precision."""

import numpy as np

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.labelled import workspace_of
from benchmarks.teaching import copy_of
from curate.tables.cells import write_csv

_ATTRIBUTES, _FLIPPED = ("male", "eyeglasses"), 0.05


def found(workspace, flips):
    listed = {(s.id, s.attribute) for s in curate.audit(workspace).suspects}
    for names in *([name] for name in _ATTRIBUTES), _ATTRIBUTES:
        own, wrong = ({pair for pair in pairs if pair[1] in names} for pairs in (listed, flips))
        yield f"{len(own & wrong) / len(wrong):.0%} at {len(own & wrong) / max(len(own), 1):.0%}"


def trial(workspace, size, folder):
    random, records = np.random.default_rng(0), curate.list_records(workspace, "kept")
    records.sort(key=lambda record: record.source)
    if records[size:]:
        curate.exclude_faces(workspace, [record.id for record in records[size:]])
    curate.train_attributes(workspace)
    flips = {(r.id, n) for r in records[:size] for n in _ATTRIBUTES if random.random() < _FLIPPED}
    rows = (
        [r.id, *(not r.labels[name] if (r.id, name) in flips else None for name in _ATTRIBUTES)]
        for r in records[:size]
    )
    (path := folder / "flips.csv").write_bytes(write_csv(["id", *_ATTRIBUTES], rows))
    curate.label_table(workspace, path)
    yield len(records[:size]), "Before the flips", *found(workspace, flips)
    curate.train_attributes(workspace)
    yield len(records[:size]), "After the flips", *found(workspace, flips)


def main():
    options = arguments(__doc__, "celeba", "work")
    full, rows = workspace_of("celeba", options.celeba, options.work), []
    curate.train_attributes(full)
    for size in 2000, 10_000:
        with scratch() as folder:
            workspace = copy_of(full, folder / "flipped")
            others = [name for name in workspace.catalogue if name not in (*_ATTRIBUTES, "female")]
            workspace.settings_file.write_text(f"disabled_attributes = {others}")
            rows += trial(workspace, size, folder)
    table(("Faces", "Trained", *_ATTRIBUTES, "Both"), rows)


if __name__ == "__main__":
    main()
