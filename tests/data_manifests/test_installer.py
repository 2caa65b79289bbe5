"""Installing behind a company's proxy, and with pip."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from data_manifests.installer import run_uv


def test_uv_trusts_the_systems_certificates(monkeypatch):
    said, run = [], subprocess.run

    def listen(command, **options):
        said.append(run([word for word in command if word != "-q"], **options))
        return said[-1]

    for name in "UV_SYSTEM_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(subprocess, "run", listen)
    arguments = "pip", "install", "--no-config", "--offline", "--show-settings", "absent"
    run_uv(*arguments)
    run_uv(*arguments, "--system-certs")
    monkeypatch.setenv("UV_SYSTEM_CERTS", "0")
    run_uv(*arguments)
    ours, with_them, without = (re.sub(r"\d", "", done.stdout) for done in said)  # It says when.
    assert ours == with_them != without


def test_a_failed_install_says_how_to_name_an_index():
    options = "--no-config", "--no-cache", "--no-index", "--python", sys.executable
    with pytest.raises(OSError, match=r"absent.*UV_DEFAULT_INDEX"):
        run_uv("pip", "install", *options, "--target", "site", "absent")


@pytest.mark.parametrize(("platform", "allowed"), [("darwin", False), ("linux", True)])
def test_pip_too_sees_that_macos_needs_an_earlier_opencv(platform, allowed):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    limits = [
        needed.specifier
        for needed in map(Requirement, project["project"]["dependencies"])
        if needed.name == "opencv-python-headless"
        and (not needed.marker or needed.marker.evaluate({"sys_platform": platform}))
    ]
    assert all("5.1.0.95" in limit for limit in limits) == allowed
