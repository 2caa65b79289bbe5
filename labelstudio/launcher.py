"""Starts Label Studio. The server's own Python runs this file, so it imports nothing of ours."""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

SAVES_FILE = "saves.jsonl"
_writing = threading.Lock()


def _record_save(instance: Any, **_: Any) -> None:
    """Label Studio overwrites an annotation that is edited or skipped, so keep each version."""
    save = {
        "completed_by": instance.completed_by_id,
        "updated_by": instance.updated_by_id,
        "created_at": instance.created_at,
        "updated_at": instance.updated_at,
        "was_cancelled": instance.was_cancelled,
        "lead_time": instance.lead_time,
        "result": instance.result,
    }
    _record(instance, save)


def _record_deletion(sender: type, instance: Any, origin: Any, **_: Any) -> None:
    """Deleting an annotation withdraws it. Deleting its task or project does not."""
    if isinstance(origin, sender) or getattr(origin, "model", None) is sender:
        _record(instance, {"deleted": True})


def _record(annotation: Any, facts: dict[str, Any]) -> None:
    line = {"key": (annotation.task.meta or {}).get("curate_key"), "id": annotation.id} | facts
    # The line break comes first, so that a line cut short by a crash does not spoil the next.
    with _writing, Path(SAVES_FILE).open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps(line, default=str))


def _end_with_parent() -> None:
    """Standard input closes when curate ends, so not even kill -9 leaves the server behind."""
    # On Windows, whatever touches a pipe waits for a read of it to end, and NumPy touches standard
    # input as it loads. So the pipe is moved to where nothing else knows of it.
    pipe = os.dup(0)
    with open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _end_with_parent()

    from django.core.servers.basehttp import WSGIRequestHandler  # type: ignore[import-not-found]
    from django.db.models.signals import post_delete, post_save  # type: ignore[import-not-found]
    from label_studio.server import main  # type: ignore[import-not-found]

    # A reply is written in pieces, and the system would hold the second back for 40 ms.
    WSGIRequestHandler.disable_nagle_algorithm = True
    post_save.connect(_record_save, sender="tasks.Annotation")
    post_delete.connect(_record_deletion, sender="tasks.Annotation")
    sys.exit(main())
