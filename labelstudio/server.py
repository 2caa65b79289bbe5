"""A private Label Studio on loopback, in an environment of its own.

The server pins older libraries than we use, so it cannot share ours.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import requests
from filelock import FileLock, Timeout

from data_manifests.downloads import cache_folder, label_studio_requirement
from data_manifests.errors import CurateError

_START_SECONDS = 600
# It ends when our end of its standard input closes, so not even kill -9 leaves it behind.
_LAUNCHER = """
import os, sys, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
from label_studio.server import main
main()
"""
# Label Studio also reads plain names such as HOST, DEBUG and PASSWORD, so few are passed on.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT")


@dataclass(frozen=True)
class Login:
    email: str
    password: str
    token: str


def environment() -> Path:
    return cache_folder() / label_studio_requirement().replace("==", "-")


def is_installed() -> bool:
    return (environment() / "installed").exists()


def install() -> Path:
    """The server's Python. The first call installs about 750 MB into the user's cache."""
    from uv import find_uv_bin

    folder = environment()
    python = folder / "bin" / "python"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        steps = [
            ["venv", "--clear", "--python", sys.executable, str(folder)],
            [
                "pip",
                "install",
                "--compile-bytecode",
                "--python",
                str(python),
                label_studio_requirement(),
            ],
        ]
        for step in [] if is_installed() else steps:
            done = subprocess.run([find_uv_bin(), "-q", *step], capture_output=True, text=True)
            if done.returncode:
                raise CurateError(
                    f"Label Studio could not be installed into {folder}. Check the network and the "
                    f"disk, and try again. The installer said: {done.stderr.strip()[-400:]}"
                )
        (folder / "installed").touch()
    return python


class Server:
    """The server whose data lies in `folder`, running or not."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "server.log"
        self._address_file = folder / "address"
        self._lock = FileLock(folder / "server.lock", timeout=0)
        self._process: subprocess.Popen | None = None

    @property
    def login(self) -> Login:
        """Made once: Label Studio ignores new credentials on later starts."""
        path = self.folder / "login.json"
        if not path.exists():
            login = Login("owner@example.org", secrets.token_urlsafe(12), secrets.token_hex(20))
            partial = path.with_suffix(".partial")
            partial.touch(mode=0o600)
            partial.write_text(json.dumps(asdict(login)))
            partial.replace(path)
        return Login(**json.loads(path.read_text()))

    def url(self) -> str | None:
        """Its address, if it is running. A stale one could belong to another program by now."""
        if not self._address_file.exists():
            return None
        with suppress(Timeout), FileLock(self._lock.lock_file, timeout=0):
            return None
        return self._address_file.read_text()

    @contextmanager
    def running(self, port: int | None = None) -> Iterator[str]:
        """Run it for the block, on this port or else on 8080 or any that is free."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            where = f"at {self.url()}" if self.url() else "in another command"
            raise CurateError(
                f"This workspace's Label Studio is already running {where}."
            ) from None
        try:
            self._address_file.unlink(missing_ok=True)
            port = _free_port(port)
            url = f"http://127.0.0.1:{port}"
            with self._start(install(), port, url) as self._process:
                try:
                    self._await_health(self._process, url)
                    self._address_file.write_text(url)
                    yield url
                finally:
                    self._process.terminate()
        finally:
            self._address_file.unlink(missing_ok=True)
            self._lock.release()

    def wait(self) -> None:
        """Block while it runs. That it ends by itself is an error."""
        assert self._process is not None
        self._process.wait()
        raise CurateError(f"Label Studio stopped by itself. See {self.log}.")

    def delete_uploads(self, name: str) -> int:
        """Label Studio itself never deletes an uploaded file."""
        paths = list((self.folder / "media" / "upload").glob(f"*/*{name}"))
        for path in paths:
            path.unlink()
        return len(paths)

    def _start(self, python: Path, port: int, url: str) -> subprocess.Popen:
        login = self.login
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.folder),
            "LABEL_STUDIO_USERNAME": login.email,
            "LABEL_STUDIO_PASSWORD": login.password,
            "LABEL_STUDIO_USER_TOKEN": login.token,
            "LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK": "true",
            "LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED": "false",
            "ALLOWED_HOSTS": "127.0.0.1,localhost",
            "CORS_ALLOW_ALL_ORIGINS": "false",
            # A task that someone opened and left goes back to the others after half an hour.
            "TASK_LOCK_TTL": "1800",
            "COLLECT_ANALYTICS": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            # It fetches tips from GitHub, with no switch. As its own proxy, it gets nowhere.
            "HTTPS_PROXY": url,
        }
        options = ["--no-browser", "--enable-legacy-api-token", "--internal-host", "127.0.0.1"]
        with self.log.open("w") as log:
            return subprocess.Popen(
                [python, "-c", _LAUNCHER, "start", *options, "--port", str(port)],
                env=variables,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                umask=0o077,
                start_new_session=True,
            )

    def _await_health(self, process: subprocess.Popen, url: str) -> None:
        deadline = time.monotonic() + _START_SECONDS
        with requests.Session() as session:
            session.trust_env = False
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(requests.RequestException):
                    if session.get(f"{url}/health", timeout=5).ok:
                        return
                time.sleep(0.25)
        raise CurateError(f"Label Studio did not start. See {self.log}.")


def _free_port(wanted: int | None) -> int:
    """Label Studio would move on from a busy port without telling us."""
    for port in (8080, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", port)) as probe:
            return probe.getsockname()[1]
    raise CurateError(f"Port {wanted} is in use or not allowed. Choose another with --port.")
