"""Running uv, which fetches the face finder's files and installs Label Studio."""

import os
import subprocess
from pathlib import Path

_INDEX = (
    "If you get packages from an index of your own, name it in UV_DEFAULT_INDEX, since pip's "
    "settings are not read."
)


def run_uv(*arguments: str | Path) -> None:
    """Raises OSError with the end of what uv said."""
    from uv import find_uv_bin

    # A company's proxy has a certificate that only the system trusts.
    environment = {"UV_SYSTEM_CERTS": "1"} | os.environ
    done = subprocess.run(
        [find_uv_bin(), "-q", *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment,
    )
    if done.returncode:
        raise OSError(f"{' '.join(done.stderr.split())[-400:]} {_INDEX}")
