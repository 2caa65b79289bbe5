"""Releasing held faces in a real browser."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

import curate
from curate.browser.pictures import picture_of
from tests.support.faces import jpeg, save
from tests.support.looks import looking
from tests.support.visitors import visiting


def add(workspace, looks):
    photos = [save(Path(f"person-{subject}.jpg"), jpeg(subject)) for subject in range(1, 6)]
    with looking(looks):
        curate.add(workspace, photos)


def test_the_oldest_looking_come_first_and_a_run_of_them_is_released(workspace, cli, tmp_path):
    add(workspace, {1: "child", 2: "young", 3: "young", 4: "young"})
    with visiting(workspace, cli, tmp_path / "held.png") as visitor:
        visitor.open().click("Held 4")
        expect(visitor.tiles).to_have_count(4)
        assert visitor.names() == [f"person-{number}.jpg" for number in (4, 3, 2, 1)]
        visitor.tiles.nth(0).click()
        visitor.tiles.nth(1).click(modifiers=["Shift"])
        visitor.press("k")
        visitor.hears("Kept 2 faces")
        visitor.tiles.nth(3).click()
        visitor.press("e")
        visitor.hears("Excluded 1 face")
        assert visitor.listed("--status", "held") == ["person-2.jpg"]
        visitor.press("z", "z")
        visitor.hears("Undone: kept 2 faces")
        assert len(visitor.listed("--status", "held")) == 4


def test_of_a_possible_child_only_the_face_is_served(workspace):
    add(workspace, {1: "young", 2: "artwork"})
    ids = [record.id for record in curate.list_records(workspace, "held")]
    sizes = {
        Path(record["source"]).name: {
            Image.open(io.BytesIO(picture_of(workspace, record, kind))).size
            for kind in ("whole", "original")
        }
        for record in workspace.db.browsing.records(ids)
    }
    assert sizes == {"person-1.jpg": {(256, 256)}, "person-2.jpg": {(184, 224)}}
