"""A workspace that may not be written, also for root, whom permissions do not stop."""

import os
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch


@contextmanager
def read_only(workspace):
    """It fails if anything in the workspace has changed by the end."""

    def access(path, mode, *, real=os.access):
        return not (mode & os.W_OK and Path(path).is_relative_to(workspace.root)) and real(
            path, mode
        )

    def state():
        return {path: path.stat().st_mtime_ns for path in workspace.root.rglob("*")}

    workspace.close()
    before = state()
    with patch("os.access", access):
        yield
    workspace.close()
    assert state() == before
