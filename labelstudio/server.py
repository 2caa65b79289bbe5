"""A private Label Studio on loopback, in an environment of its own.

The server pins older libraries than we use, so it cannot share ours.
"""

import json
import math
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from data_manifests.downloads import cache_folder, label_studio_requirement
from data_manifests.errors import CurateError
from data_manifests.installer import run_uv
from labelstudio import launcher

_START_SECONDS, _STOP_SECONDS = 600, 10
_DATABASE = "label_studio.sqlite3"
_OWNER = "owner@example.org"
# Label Studio pins a NumPy that has no wheel for a later Python.
_NEWEST_PYTHON = (3, 13)
# Label Studio also reads plain names such as HOST, DEBUG and PASSWORD, so few are passed on.
_INHERITED = (
    *("PATH", "HOME", "LANG", "TMPDIR"),
    *("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"),
)
_SETTINGS = {
    "PYTHONUTF8": "1",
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
}


@dataclass(frozen=True)
class Login:
    email: str
    password: str
    token: str


def environment() -> Path:
    return cache_folder() / label_studio_requirement().replace("==", "-")


def is_installed() -> bool:
    return (environment() / "installed").exists() and (environment() / _DATABASE).exists()


def install() -> None:
    """Install about 750 MB into the user's cache, unless that has been done."""
    folder = environment()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            _uv("venv", "--clear", "--python", base_python(sys.version_info[:2]), folder)
            requirement = label_studio_requirement()
            _uv("pip", "install", "--compile-bytecode", "--python", folder, requirement)
            (folder / "installed").touch()
        if not (folder / _DATABASE).exists():
            _make_empty_database(folder)


def base_python(ours: tuple[int, int]) -> str:
    """Our own interpreter if the server can use it, else a version for uv to find or fetch."""
    return sys.executable if ours <= _NEWEST_PYTHON else ".".join(map(str, _NEWEST_PYTHON))


def python_in(folder: Path, platform: str = sys.platform) -> Path:
    return folder / ("Scripts/python.exe" if platform == "win32" else "bin/python")


def _uv(*arguments: str | Path) -> None:
    try:
        run_uv(*arguments)
    except OSError as error:
        raise CurateError(
            f"Label Studio could not be installed into {environment()}. Check the network and the "
            f"disk, and try again. The installer said: {error}"
        ) from error


def _make_empty_database(folder: Path) -> None:
    """Making its tables takes Label Studio a minute, so each workspace starts from a copy."""
    log = folder / "setup.log"
    with TemporaryDirectory(dir=folder) as scratch:
        with _launch(Path(scratch), log, ["version"], {}) as process:
            if _status(process, _START_SECONDS) != 0:
                raise CurateError(f"Label Studio could not make its database. See {log}.")
        Path(scratch, _DATABASE).replace(folder / _DATABASE)


@contextmanager
def _launch(
    folder: Path, log: Path, arguments: list[str], variables: dict[str, str]
) -> Iterator[subprocess.Popen]:
    """Run Label Studio for the block."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    with log.open("w") as output:
        process = subprocess.Popen(
            # Without -P, our projects.py would hide Label Studio's package of that name.
            [python_in(environment().absolute()), "-P", launcher.__file__, *arguments],
            env=inherited
            | _SETTINGS
            | variables
            | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder.absolute())},
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            umask=0o077,
            start_new_session=True,
        )
    with process:
        try:
            yield process
        finally:
            process.terminate()
            if _status(process, _STOP_SECONDS) is None:
                process.kill()


def _status(process: subprocess.Popen, seconds: float) -> int | None:
    """Its exit status, or None if it still runs after so long."""
    deadline = time.monotonic() + seconds
    # Ctrl-C interrupts a sleep everywhere, but not `process.wait()` on Windows.
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.1)
    return process.returncode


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
            login = Login(_OWNER, secrets.token_urlsafe(12), secrets.token_hex(20))
            partial = path.with_suffix(".partial")
            partial.touch(mode=0o600)
            partial.write_text(json.dumps(asdict(login)))
            partial.replace(path)
        return Login(**json.loads(path.read_text()))

    def is_ours(self) -> bool:
        """Whether curate made the folder. The user may have a Label Studio of their own there."""
        try:
            return Login(**json.loads((self.folder / "login.json").read_text())).email == _OWNER
        except (OSError, ValueError, TypeError):
            return False

    def url(self) -> str | None:
        """Its address, if it is running. A stale one could belong to another program by now."""
        if not (self.is_ours() and self._address_file.exists()):
            return None
        with suppress(Timeout), FileLock(self._lock.lock_file, timeout=0):
            return None
        return self._address_file.read_text()

    @contextmanager
    def running(self, port: int | None = None) -> Iterator[str]:
        """Run it for the block, on this port or else on 8080 or any that is free."""
        self._claim_folder()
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
            with self._start(port, url) as self._process:
                self._await_health(self._process, url)
                self._address_file.write_text(url)
                yield url
        finally:
            self._address_file.unlink(missing_ok=True)
            self._lock.release()

    def wait(self) -> None:
        """Block while it runs. That it ends by itself is an error."""
        assert self._process is not None
        _status(self._process, math.inf)
        raise CurateError(f"Label Studio stopped by itself. See {self.log}.")

    def delete_uploads(self, name: str) -> None:
        """Delete each upload whose name ends so. Label Studio itself never deletes the file."""
        if self.is_ours():
            for path in list((self.folder / "media" / "upload").glob(f"*/*-{name}")):
                path.unlink()

    def saves(self) -> list[dict[str, Any]]:
        """Every version of every annotation, oldest first, each with its task's `key`.

        An annotation that was deleted ends with an entry that says `deleted`.
        """
        path, saves = self.folder / launcher.SAVES_FILE, []
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # The server may be writing the last line.
                saves.append(json.loads(line))
        return saves

    def _claim_folder(self) -> None:
        with suppress(FileExistsError):
            self.folder.mkdir(mode=0o700)
        # A first start that was interrupted leaves no more than these.
        unused = self.folder.is_dir() and all(
            path.name in ("server.lock", "login.partial") for path in self.folder.iterdir()
        )
        if not (unused or self.is_ours()):
            raise CurateError(
                f"{self.folder} was not made by curate, or has lost its login.json, and is in the "
                "way. Move it, or use a folder of its own as the workspace."
            )

    def _start(self, port: int, url: str) -> AbstractContextManager[subprocess.Popen]:
        login = self.login
        install()
        if not (self.folder / _DATABASE).exists():
            partial = self.folder / f"{_DATABASE}.partial"
            shutil.copy(environment() / _DATABASE, partial)
            partial.replace(self.folder / _DATABASE)
        variables = {
            "LABEL_STUDIO_USERNAME": login.email,
            "LABEL_STUDIO_PASSWORD": login.password,
            "LABEL_STUDIO_USER_TOKEN": login.token,
            # It fetches tips from GitHub, with no switch. As its own proxy, it gets nowhere.
            "HTTPS_PROXY": url,
        }
        options = ["--no-browser", "--enable-legacy-api-token", "--internal-host", "127.0.0.1"]
        return _launch(self.folder, self.log, ["start", *options, "--port", str(port)], variables)

    def _await_health(self, process: subprocess.Popen, url: str) -> None:
        import httpx

        deadline = time.monotonic() + _START_SECONDS
        with httpx.Client(trust_env=False, timeout=5) as http:
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.HTTPError):
                    if http.get(f"{url}/health", follow_redirects=True).is_success:
                        return
                time.sleep(0.25)
        raise CurateError(f"Label Studio did not start. See {self.log}.")


def _free_port(wanted: int | None) -> int:
    """Label Studio would move on from a busy port without telling us."""
    for port in (8080, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", port)) as probe:
            return probe.getsockname()[1]
    raise CurateError(f"Port {wanted} is in use or not allowed. Choose another.")
