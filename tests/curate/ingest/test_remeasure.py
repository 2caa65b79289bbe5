from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageOps

import curate
from benchmarks import hard_kinds
from curate.ingest.analysis import analyse
from periocular.image import Picture
from tests.support.faces import PORTRAIT, encoded, locate, save

CLOSE_UP = Image.fromarray(
    hard_kinds.close_up(
        np.asarray(PORTRAIT), locate(Picture.from_pixels(PORTRAIT)).eyes, np.random.default_rng(0)
    )[0]
)


@pytest.fixture
def remeasure(workspace, configure):
    """The workspace uses dlib until this is called."""
    configure('finder = "dlib"')

    def with_mediapipe():
        configure('finder = "mediapipe"')
        return curate.remeasure(curate.Workspace(workspace.root))

    return with_mediapipe


def test_a_picture_that_had_no_face_is_read_again_unless_it_is_gone(workspace, remeasure, tmp_path):
    gone = save(tmp_path / "gone.jpg", ImageOps.mirror(CLOSE_UP))
    assert curate.add(workspace, [save(tmp_path / "a.jpg", CLOSE_UP), gone]).kept == 0
    gone.unlink()
    result = remeasure()
    assert (result.changes, result.unavailable) == ({"rejected -> kept": 1}, 1)


def test_a_newly_found_copy_of_a_forgotten_photo_is_erased(workspace, remeasure, tmp_path):
    turned = save(tmp_path / "turned.jpg", PORTRAIT.rotate(135, Image.Resampling.BICUBIC, True))
    original = save(tmp_path / "original.jpg", PORTRAIT)
    assert curate.add(workspace, [original, turned]).reasons == {"no face": 1}
    curate.forget(workspace, [original])
    assert remeasure().forgotten == 1
    assert curate.list_records(workspace) == []


def test_a_raw_files_preview_that_format_1_kept_is_measured(
    workspace, remeasure, tmp_path, monkeypatch
):
    raw = save(tmp_path / "a.dng", encoded(PORTRAIT, "TIFF", tiffinfo={254: 1, 330: 8}))
    monkeypatch.setattr("curate.ingest.pipeline.analyse", partial(analyse, raw_preview=True))
    assert curate.add(workspace, [raw]).kept == 1
    result = remeasure()
    assert (result.kept, result.measured, result.unavailable) == (1, 1, 0)
