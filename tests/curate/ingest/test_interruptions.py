import itertools
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

import curate
from tests.support.faces import jpeg, subject_folders
from tests.support.hosts import Reply
from tests.support.open_images import Box, Photo, offer_open_images, table_paths
from tests.support.providers import Hit, offer

COMMAND = [sys.executable, "-m", "curate"]


def corpus(root):
    workspace = curate.Workspace(root)
    stored = sorted(path.name for path in workspace.originals.glob("*/*"))
    return [
        (r.source, r.status, r.duplicate_of, r.labels) for r in curate.list_records(workspace)
    ], stored


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_crawl_that_is_stopped_with_a_download_stalled_ends_as_a_clean_one(host, cli, how):
    stalling = threading.Event()
    stalling.set()

    def stall(_):
        chunks = itertools.takewhile(lambda _: stalling.is_set(), itertools.repeat(b"x"))
        return (
            Reply(time.sleep(0.1) or chunk for chunk in chunks) if stalling.is_set() else jpeg(40)
        )

    hits = [Hit(host.put(f"/{n}.jpg", jpeg(n % 30 + 1))) for n in range(36)]
    offer(host, [Hit(host.put("/stall.jpg", stall)), *hits])
    process = subprocess.Popen(
        [*COMMAND, "crawl", "glasses"],
        stderr=subprocess.PIPE,
        text=True,
        # Tests that a shell runs in the background would pass on that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: any(curate.Workspace().originals.glob("*/*")))
    workers = psutil.Process(process.pid).children(recursive=True)
    assert "Another curate command" in cli.error("filter")
    process.send_signal(how)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    wait_for(
        lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)
    )

    stalling.clear()
    cli("crawl", "glasses")
    cli("crawl", "glasses", "--workspace", "clean")
    assert corpus("curate-workspace") == corpus("clean")
    assert curate.status(curate.Workspace()).kept == 31


def test_a_crawl_that_is_killed_in_a_table_and_then_in_a_round_ends_as_a_clean_one(host, cli):
    groups = [Photo(boxes=(Box(), Box())) for _ in range(300)]
    photos = offer_open_images(host, [*(Photo(jpeg(n)) for n in range(1, 17)), *groups])
    command = ["crawl", "thick eyebrows", "--provider", "openimages", "--limit", "4"]
    routes, over = dict(host.routes), threading.Event()

    def kill_once(condition):
        with subprocess.Popen([*COMMAND, *command], stderr=subprocess.DEVNULL) as process:
            try:
                wait_for(condition)
            finally:
                process.kill()
        host.routes.update(routes)

    def half_and_stall(request):
        whole = routes[boxes](request)
        half = whole.body[: len(whole.body) // 2]
        return Reply(itertools.chain([half], iter(over.wait, True)), headers=whole.headers)

    def stall_after_eight(photo):
        def serve(_):
            if sum(request.path.endswith(".jpg") for request in host.requests) > 8:
                over.wait()
            return photo.content

        return serve

    boxes = table_paths("validation")[0]
    cache = Path(os.environ["CURATE_OPENIMAGES_CACHE"])
    try:
        host.put(boxes, half_and_stall)
        kill_once(lambda: any(cache.rglob("position.json")))
        host.routes.update({photo.path: stall_after_eight(photo) for photo in photos.values()})
        kill_once(lambda: sum(request.path.endswith(".jpg") for request in host.requests) > 9)
    finally:
        over.set()
    assert cli.json(*command)["kept"] == 4
    cli(*command, "--workspace", "clean")
    assert corpus("curate-workspace") == corpus("clean")
    first, resumed = host.asked(boxes)
    assert "Range" not in first.headers
    assert resumed.headers["Range"] != "bytes=0-"


@pytest.mark.parametrize("room", [0, 60_000, 300_000])
def test_a_full_disk_gives_a_message_and_loses_nothing(cli, tmp_path, room):
    photos = subject_folders(tmp_path / "photos", range(1, 21), [1])
    done = subprocess.run(
        [*COMMAND, "add", photos],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1
    assert "disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    cli("add", photos)
    cli("add", photos, "--workspace", "clean")
    assert corpus("curate-workspace") == corpus("clean")


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_corpus_and_figures(cli, tmp_path):
    from distributed import LocalCluster

    photos = subject_folders(tmp_path / "photos", range(1, 21), [1, 2, 3])
    (tmp_path / "labels.csv").write_text(
        "file,old\n"
        + "".join(f"{path},{int(path.parent.name[1:]) % 2}\n" for path in photos.glob("*/*"))
    )
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster:
        victim = cluster.workers[0].pid

        def kill_midway(stage, done, total):
            nonlocal victim
            if victim and done >= 20:
                psutil.Process(victim).kill()
                victim = None

        remote = curate.Workspace(
            "remote", scheduler=cluster.scheduler_address, progress=kill_midway
        )
        local = curate.Workspace("local")
        results = []
        for workspace in remote, local:
            curate.add(workspace, [photos], labels=["labels.csv"])
            training = curate.train_attributes(workspace)
            results.append(
                (training.attributes, curate.evaluate(workspace, photos, methods=["clbp"]).methods)
            )
    assert victim is None
    assert corpus("remote") == corpus("local")
    assert results[0] == results[1]
