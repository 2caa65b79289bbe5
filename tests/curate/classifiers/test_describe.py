import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import curate
from attributes.features import recipe_named
from curate.classifiers.feature_cache import features_of
from periocular.storage import save_state
from tests.support.faces import PORTRAIT, astronaut, encoded, face, save


def test_a_photo_gets_the_same_answer_in_any_form(trained, tmp_path):
    data = encoded(face(27), "PNG")
    path, pixels = save(tmp_path / "a.png", data), np.asarray(face(27))
    (expected,) = curate.describe(trained, str(path))
    for photo in path, data, Image.open(io.BytesIO(data)), pixels:
        (found,) = curate.describe(trained, photo)
        assert (found.scores, found.box) == (expected.scores, expected.box)
    batch = curate.describe(trained, np.array([0 * pixels, pixels]))
    assert [(d.source, d.scores) for d in batch] == [("image 0", {}), ("image 1", expected.scores)]


def test_each_face_of_a_group_is_described_with_its_box(trained, cli, tmp_path):
    group = save(tmp_path / "two.jpg", Image.fromarray(np.hstack([face(27), face(29)])))
    glasses, none = sorted(cli.json("describe", group), key=lambda found: found["box"])
    assert glasses["source"] == none["source"]
    assert glasses["box"][2] < face(27).width + 10 < none["box"][2]
    assert glasses["scores"]["eyeglasses"] > 0 > none["scores"]["eyeglasses"]
    assert cli("describe", group).stdout.count("the face at") == 2


@pytest.mark.parametrize("finder", ["dlib", "mediapipe"])
@pytest.mark.parametrize("side", [512, 2600])
def test_training_and_describing_get_the_same_features(
    workspace, configure, tmp_path, finder, side
):
    """A large JPEG is decoded at a smaller size, which must not depend on who asks."""
    configure(f'finder = "{finder}"\n[quality]\nmin_sharpness = 0')
    path = save(tmp_path / "a.jpg", astronaut().resize((side, side), Image.Resampling.LANCZOS))
    curate.add(workspace, path)
    (stored,) = features_of(workspace, [1], recipe_named("rich", finder))
    (found,) = curate.extract_features(workspace, path)
    # Stored landmarks are rounded, which tips a few values over to the next step.
    assert np.isclose(found.features, stored, rtol=2e-3, atol=1e-4).mean() > 0.995
    assert np.allclose(found.features, stored, rtol=2e-3, atol=0.02)


def test_a_model_of_format_1_scores_as_in_version_0_1_under_another_finder(workspace, configure):
    configure('finder = "mediapipe"')
    for recipe, width, released in ("rich-1", 13409, 627.9558), ("paper-1", 3168, -5.7993):
        weights = np.random.RandomState(0).normal(size=(1, width)).astype(np.float32)
        model = {"recipe": recipe, "names": ["male"], "weights": weights}
        model |= {"intercepts": np.ones(1), "calibration": np.ones((1, 2))}
        save_state(workspace.attributes_file, model)
        (found,) = curate.describe(workspace, encoded(PORTRAIT, "PNG"))
        assert found.scores["male"] == pytest.approx(released, abs=0.02)


def test_crops_show_the_persons_own_eyes_unmirrored(workspace):
    pixels = np.array(PORTRAIT)
    (plain,) = curate.crop(workspace, pixels)
    left, top, right, bottom = plain.box
    assert (plain.landmarks.min(axis=0).round() == (left, top)).all()
    assert (plain.landmarks.max(axis=0).round() == (right, bottom)).all()
    # The blue rises towards the photo's right, where the person's left eye is.
    pixels[..., 2] = np.interp(np.arange(PORTRAIT.width), (left, right), (60, 180))
    marked, empty = curate.crop(workspace, [pixels, 0 * pixels])
    assert marked.left_eye[..., 2].mean() > marked.right_eye[..., 2].mean() + 20
    for cropped in marked.face, marked.band, marked.left_eye, marked.right_eye:
        assert cropped[:, -20:, 2].mean() > cropped[:, :20, 2].mean() + 20
    assert (marked.face.shape, marked.band.shape) == ((256, 256, 3), (96, 192, 3))
    assert (empty.band, empty.reason[:7]) == (None, "no face")
    assert not workspace.root.exists()


def test_describing_loads_no_library_that_only_training_needs(trained, tmp_path):
    photo = save(tmp_path / "a.jpg", face(27))
    script = (
        "import sys, curate; curate.describe(curate.Workspace(), sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, photo], text=True).split()
    assert "attributes.models" in loaded
    assert not {"sklearn", "scipy.stats", "matplotlib", "pandas"}.intersection(loaded)
