"""Rank-1 and EER on web photos, behind real masks and across poses, beside a whole-face network."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import curate
from benchmarks import disguises
from benchmarks.common import parser_of, scratch, table
from benchmarks.people import read_cfp, read_london, read_mfr2, save_protocol, trained_on
from curate.common.formatting import percent
from curate.extraction import read_faces
from periocular.alignment import Frame
from periocular.crops import Framing
from periocular.descriptors import resnet

METHODS = "fused", "network", "untrained", "umlbp-lda"
# Where dlib puts the eyes of a face seen from the front.
_WHOLE_FACE = Frame(resnet.SIDE, resnet.SIDE, eye_distance=52.6, eye_height=47.1)


def whole_face(picture, location):
    """dlib's network on the whole face, as it was meant to be used."""
    narrowing = np.cos(np.radians(min(abs(location.yaw), 45)))
    frame = replace(_WHOLE_FACE, eye_distance=_WHOLE_FACE.eye_distance * narrowing)
    return resnet.run(frame.crop(picture, location.eyes)[None])[0][0]


def whole_face_embeddings(workspace, paths):
    photos = curate.Capture().photos(paths)
    faces = read_faces(
        workspace, photos, (), Framing(), workspace.finder, main_only=True, cut=whole_face
    )
    return {path: face.cut for path, (face,) in zip(paths, faces, strict=True) if not face.reason}


def with_swapped_faces(london, folder):
    """More probes: each `pose` photo with the lower face of the next person's same view."""
    probes = london[london.condition == "pose"]
    views = probes.groupby(probes.path.map(lambda path: path.stem[-2:]))
    donors = views.path.transform(lambda paths: np.roll(paths, 1))
    paths = [
        disguises.save(
            disguises.swapped(*disguises.load(own), *disguises.load(donor)), folder / own.name
        )
        for own, donor in zip(probes.path, donors, strict=True)
    ]
    return pd.concat([london, probes.assign(path=paths, condition="pose, another's lower face")])


def measure(workspace, name, rows, folder, has_attributes):
    protocol = save_protocol(rows, folder / "protocol.csv")
    whole = whole_face_embeddings(workspace, list(rows.path[rows.role != "train"]))
    result = curate.evaluate(
        workspace, protocol, methods=METHODS, attributes=False, embeddings={"whole face": whole}
    )
    methods = dict(result.methods)
    if has_attributes:
        methods["fused, with attributes"] = curate.evaluate(workspace, protocol).methods["fused"]
    print(f"\n{name}. No eyes: {result.failures}. `identify` would refuse: {result.flaws}")
    table(
        ("Probes", "Count", "Gallery", "Method", "Rank-1", "95% interval", "EER"),
        (
            (condition, f.probes, f.gallery, method, f.rank1, percent(f.rank1_interval), f.eer)
            for condition in result.conditions
            for method, own in methods.items()
            for f in [own.conditions[condition]]
        ),
    )


def main():
    parser = parser_of(__doc__, "cfp", "mfr2", "london")
    parser.add_argument("--attributes", type=Path, help="a workspace that has attribute models")
    parser.add_argument("--only", default="", help="the start of one experiment's name")
    options = parser.parse_args()
    cfp, london = read_cfp(options.cfp), read_london(options.london)
    with scratch() as folder:
        workspace = curate.Workspace(options.attributes or folder / "workspace")
        experiments = {
            "CFP in two folds": lambda: cfp,
            "MFR2, trained on CFP": lambda: trained_on(cfp, read_mfr2(options.mfr2)),
            "London in four folds": lambda: london,
            "London, trained on CFP": lambda: trained_on(cfp, with_swapped_faces(london, folder)),
        }
        for name, rows in experiments.items():
            if name.startswith(options.only):
                measure(workspace, name, rows(), folder, bool(options.attributes))


if __name__ == "__main__":
    main()
