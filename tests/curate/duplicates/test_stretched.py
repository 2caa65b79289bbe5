"""A portrait that was squashed into a square, or beyond."""

from pathlib import Path

import pytest

import curate
from tests.curate.duplicates.pictures import SOFT
from tests.support.faces import save

SHAPES = {
    "wider and larger": SOFT.resize((1100, 900)),
    "narrower": SOFT.resize((370, 600)),
    "cropped too": SOFT.crop((70, 30, 450, 530)).resize((500, 500)),
}


@pytest.fixture(params=SHAPES)
def copy(request):
    return save(Path("copy.jpg"), SHAPES[request.param])


@pytest.fixture
def original():
    return save(Path("original.jpg"), SOFT)


@pytest.mark.parametrize("order", [1, -1])
def test_the_unstretched_one_is_kept(workspace, original, copy, order):
    for path in (original, copy)[::order]:
        curate.add(workspace, path)
    assert [record.status for record in curate.list_records(workspace)] == ["duplicate", "kept"]


def test_it_stays_out_if_the_photo_is_a_minors(workspace, original, copy):
    curate.add(workspace, original, labels=save(Path("ages.csv"), b"file,age\noriginal.jpg,12"))
    assert curate.add(workspace, copy).reasons == {"minor": 1}
    assert not list(workspace.originals.glob("*/*"))


def test_it_stays_out_if_the_photo_was_forgotten(workspace, original, copy):
    curate.add(workspace, original)
    curate.forget(workspace, original)
    assert curate.add(workspace, copy).forgotten == 1
