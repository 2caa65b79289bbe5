"""The manual's provider and matcher, installed as a package of their own."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from uv import find_uv_bin

from tests.support.faces import jpeg, save, subject_folders

PAGE = (Path(__file__).parents[1] / "docs/architecture.md").read_text()


def install_plugin(site):
    """As a wheel, which installs with no network."""
    entry_points, code = (
        re.findall(rf"```{k}\n(.*?)```", PAGE, re.S)[-1] for k in ("toml", "python")
    )
    info = "my_plugin-1.dist-info"
    with zipfile.ZipFile(wheel := "my_plugin-1-py3-none-any.whl", "w") as files:
        files.writestr("my_plugin.py", code)
        files.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: my-plugin\nVersion: 1\n")
        files.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        files.writestr(
            f"{info}/entry_points.txt", re.sub(r'project\.entry-points\.|"', "", entry_points)
        )
        files.writestr(f"{info}/RECORD", "")
    options = "--offline", "--no-cache", "--python", sys.executable, "--target", site
    subprocess.run([find_uv_bin(), "pip", "install", "-q", *options, wheel], check=True)


def test_a_provider_and_a_matcher_of_another_package_work_from_the_command_line(host):
    install_plugin("site")

    def curate(*arguments):
        variables = os.environ | {"PYTHONPATH": "site", "CURATE_MUSEUM_URL": host.url}
        command = [sys.executable, "-m", "curate", "--json", *map(str, arguments)]
        return json.loads(subprocess.check_output(command, env=variables))

    rows = [{"image": host.put(f"/{n}.jpg", jpeg(n)), "licence": "CC0-1.0"} for n in (1, 2)]
    host.put("/search", {"rows": rows, "next": None})
    assert curate("crawl", "eyeglasses", "--provider", "museum", "--limit", 5)["kept"] == 2

    people = subject_folders(Path("people"), (33, 34, 35), (1, 3))
    assert curate("train-matcher", people, "--method", "thumbnails")["method"] == "thumbnails"
    curate("enroll", people)
    (found,) = curate("identify", save(Path("probe.jpg"), jpeg(34, 2)))
    assert found["candidates"][0]["subject"] == "s34"
