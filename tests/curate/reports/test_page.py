import base64
import io
import re
import subprocess
import sys

import pytest
from PIL import Image

import curate
from tests.support.browsers import browser_page
from tests.support.database import plant, sql
from tests.support.faces import encoded, face, jpeg, save, subject_folders
from tests.support.marks import mark_for_removal
from tests.support.providers import Hit, offer

MARKUP = '=1+1 <script>alert("x")</script>'


@pytest.fixture
def page(host):
    with browser_page("chromium", host.url) as opened:
        yield opened


def written(workspace):
    return curate.report(workspace).read_text()


def figures(html):
    """Each tile's picture and note, by its name."""
    html = html.replace("<wbr>", "")
    found = re.findall(r'base64,([^"]+)" alt="">\s*<figcaption><b>(.*?)</b><span.*?>(.*?)<', html)
    return {n: (Image.open(io.BytesIO(base64.b64decode(data))), note) for data, n, note in found}


def test_the_report_is_self_contained_and_shows_markup_as_text(trained, host, page, tmp_path):
    offer(host, [Hit(host.put("/a.jpg", jpeg(1)), MARKUP), Hit(host.put("/b.jpg", jpeg(31)))])
    curate.crawl(trained, curate.plan_crawl(trained, "glasses", providers=["openverse"], limit=9))
    small = save(tmp_path / "<img src=x onerror=alert(1)>.jpg", face(33).resize((50, 61)))
    curate.add(trained, [small, save(tmp_path / "<b>broken.jpg", b"junk")])
    people = subject_folders(tmp_path / "people", range(21, 29), (1, 2))
    evaluation = curate.evaluate(trained, people)
    plant(trained, creator=MARKUP)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(url := curate.report(trained).as_uri())
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    assert (requests, errors) == ([url], [])
    for text in MARKUP, small.name, "<b>broken.jpg":
        assert page.get_by_text(text).first.is_visible()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate(
        "[...document.querySelectorAll('figcaption *')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    headings = set(page.locator("h2, h3").all_inner_texts())
    assert {"Funnel", "Failed", "Duplicates", "Queries", "Attribute models", "DET"} <= headings
    assert page.get_by_text(evaluation.cautions[0]).is_visible()
    assert "Too small (1)" in headings
    assert "Worst errors: white" not in headings


def test_files_are_named_in_full_from_their_common_folder(workspace, tmp_path):
    long = "session-1/a_long_name_that_differs_only_at_its_end_01.jpg"
    save(tmp_path / "study" / long, jpeg(1))
    save(tmp_path / "study/session-2/broken.jpg", b"junk")
    curate.add(workspace, tmp_path / "study", attribute="male")
    curate.label(workspace, tmp_path / "study" / long, "eyeglasses", False)
    html = written(workspace)
    assert figures(html)[long][1] == "yes: male; no: eyeglasses"
    assert "<td>session-2/broken.jpg</td><td>not an image" in html
    assert "Made by curate on" in html[:16_000]


def test_a_group_photo_is_shown_whole(workspace, tmp_path):
    pair = Image.new("RGB", (500, 250))
    pair.paste(face(1), (30, 13))
    pair.paste(face(5), (280, 13))
    curate.add(workspace, save(tmp_path / "pair.jpg", encoded(pair)), adults=True)
    picture, note = figures(written(workspace))["pair.jpg"]
    assert "rival" in note
    assert "<code>rival</code>: A second face" in written(workspace)
    assert picture.width / picture.height == pytest.approx(2, abs=0.02)


def test_a_corrected_label_is_no_longer_captioned_as_an_error(trained):
    ((image, record, value),) = sql(
        trained,
        "SELECT id, record_id, value FROM predictions JOIN images ON id = image_id "
        "WHERE held_out AND attribute = 'eyeglasses' AND value = (score > 0) LIMIT 1",
    )
    errors = "labelled (yes|no), [^<]*</span><span>[^<]*</span><code>" + record[:8]
    sql(trained, "UPDATE predictions SET score = -99 * score WHERE image_id = ?", (image,))
    assert re.findall(errors, written(trained)) == ["yes" if value else "no"]
    curate.label(trained, record, "eyeglasses", not value)
    assert re.findall(errors, written(trained)) == []


def test_marked_faces_are_only_counted_and_removed_ones_are_absent(workspace, tmp_path):
    names = "stays", "marked", "taken-out"
    paths = [save(tmp_path / f"{name}.jpg", jpeg(n)) for n, name in enumerate(names, 1)]
    curate.add(workspace, paths)
    curate.label(workspace, paths, "male", True)
    mark_for_removal(workspace, paths[1])
    curate.remove(workspace, paths[2])
    html = written(workspace)
    assert list(figures(html)) == ["stays.jpg"]
    assert "marked for removal: 1." in html
    assert "<td>male</td><td>2</td><td>50.0%</td>" in html
    assert "taken-out" not in html


def test_a_report_without_plots_does_not_load_matplotlib(workspace, tmp_path):
    curate.add(workspace, save(tmp_path / "a.jpg", jpeg(1)))
    script = "import curate, sys; curate.report(curate.Workspace()); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "matplotlib" not in run.stdout.split()
