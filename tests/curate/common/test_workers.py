import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, signal
from multiprocessing import connection
from curate.common.workers import start_workers
from data_manifests.errors import CurateError

def die_while_sending():
    def send_half(self, data):
        os.write(self.fileno(), (100).to_bytes(4, "big") + bytes(50))
        os.kill(os.getpid(), signal.SIGKILL)
    connection.Connection._send_bytes = send_half

def die():
    os._exit(1)

def get_terminated():
    os.kill(os.getpid(), signal.SIGTERM)
    return "alive"

try:
    with start_workers(None, jobs=1000) as workers:
        print(workers.run({function}))
except CurateError as error:
    print(error)
"""

POSIX = pytest.mark.skipif(os.name == "nt", reason="Windows has no signals, and no half messages")


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        ("die", "A worker process died"),
        pytest.param("die_while_sending", "A worker process died", marks=POSIX),
        pytest.param("get_terminated", "alive", marks=POSIX),
    ],
)
def test_a_signal_to_a_worker_never_hangs_the_command(function, outcome):
    command = [sys.executable, "-c", SCRIPT.format(function=function)]
    assert subprocess.check_output(command, text=True, timeout=120).startswith(outcome)


def test_a_worker_that_analyses_photos_loads_no_workspace():
    slow = "{'pydantic', 'sqlite3', 'pandas', 'scipy'}"
    script = f"import sys, curate.ingest.analysis; print(*{slow} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", script], text=True).strip()
