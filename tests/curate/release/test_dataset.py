import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import curate


def test_the_dataframe_has_a_row_for_each_kept_face_and_no_false_no(trained):
    faces, kept = curate.to_dataframe(trained), curate.list_records(trained, "kept")
    assert {r.id: r.labels["eyeglasses"] for r in kept} == faces.eyeglasses.to_dict()
    assert faces.old.isna().all()
    assert faces.old.dtype == pd.BooleanDtype()
    assert set(faces.subject[faces.split == "test"]) == {"2", "9", "13", "16"}
    assert faces.landmarks.iloc[0].shape == faces.source_landmarks.iloc[-1].shape == (510, 2)


@pytest.mark.parametrize("picture", ["band", "face", "left_eye"])
def test_the_dataset_gives_what_an_export_holds_also_in_another_process(trained, picture):
    curate.export(trained, "out", private=True)
    faces = pd.read_parquet("out/faces.parquet").set_index("record_id")
    dataset = curate.FaceDataset(trained, "test", attributes=["glasses", "old"], picture=picture)
    assert len(dataset) == (faces.split == "test").sum()
    pixels, labels = pickle.loads(pickle.dumps(dataset))[-1]
    row = faces.loc[dataset.ids[-1]]
    assert np.abs(np.asarray(Image.open(f"out/{row[f'{picture}_file']}"), int) - pixels).mean() < 2
    assert labels.tolist() == pytest.approx([float(row.eyeglasses), np.nan], nan_ok=True)
