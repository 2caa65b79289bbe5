import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import curate
from tests.support.faces import jpeg, save, subject_folders
from tests.support.providers import Hit, offer


def test_a_handle_that_read_before_the_workspace_existed_writes_to_it(workspace):
    assert curate.status(workspace).kept == 0
    curate.add(curate.Workspace(workspace.root), [save(Path("a.jpg"), jpeg(1))])
    assert curate.status(workspace).kept == 1
    curate.add(workspace, [save(Path("b.jpg"), jpeg(2))])
    assert curate.status(curate.Workspace(workspace.root)).kept == 2


@pytest.mark.parametrize("command", ["status", "add a.jpg"])
def test_an_emptied_database_is_damage_and_not_a_new_workspace(workspace, cli, command):
    save(Path("a.jpg"), jpeg(1))
    save(workspace.database, b"")
    assert "is empty" in cli.error(*command.split())
    assert workspace.database.read_bytes() == b""


def test_deeply_nested_settings_get_a_message(cli, configure):
    configure(f"contact = {'[' * 5000}{']' * 5000}")
    assert "curate.toml" in cli.error("status")


def test_a_long_lived_workspace_follows_its_settings(workspace, configure):
    assert "old" in workspace.catalogue
    configure('disabled_attributes = ["old"]')
    assert "old" not in workspace.catalogue


def test_threads_share_one_workspace(workspace):
    curate.add(workspace, subject_folders(Path("p"), range(1, 9), [1]))
    records = curate.list_records(workspace)

    def work(record):
        for name in "old", "male", "eyeglasses":
            curate.label(workspace, record.id, name, True)
            assert curate.status(workspace).kept == 8

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, records))
    counts = curate.status(workspace).labels
    assert [counts[name].yes for name in ("old", "male", "eyeglasses")] == [8, 8, 8]
    assert len(curate.history(workspace)) == 24


@pytest.mark.parametrize("waits_for", ["search", "download"])
def test_an_edit_goes_through_while_a_crawl_waits(workspace, host, waits_for):
    curate.add(workspace, [save(Path("a.jpg"), jpeg(1))])
    arrived, released = threading.Event(), threading.Event()

    def held(answer):
        arrived.set()
        assert released.wait(60)
        return answer

    url = host.put("/b.jpg", (lambda _: held(jpeg(2))) if waits_for == "download" else jpeg(2))
    offer(host, (lambda _: held([Hit(url)])) if waits_for == "search" else [Hit(url)])
    plan = curate.plan_crawl(workspace, "glasses", providers=["openverse"], limit=3)
    with ThreadPoolExecutor(1) as threads:
        crawling = threads.submit(curate.crawl, workspace, plan)
        assert arrived.wait(60)
        try:
            curate.label(workspace, "a.jpg", "old", True)
            with pytest.raises(curate.CurateError, match="Another curate command"):
                curate.redecide(curate.Workspace(workspace.root))
        finally:
            released.set()
        assert crawling.result().kept == 1
    assert curate.status(workspace).labels["old"].yes == 1


def test_the_jobs_of_one_workspaces_threads_take_turns(workspace, tmp_path):
    photos = [save(tmp_path / f"{n}.jpg", jpeg(n)) for n in (1, 2, 3)]
    with ThreadPoolExecutor(3) as threads:
        assert [a.kept for a in threads.map(lambda p: curate.add(workspace, p), photos)] == [1] * 3
