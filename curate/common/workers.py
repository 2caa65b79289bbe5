"""Where the work on each image runs: this machine's cores, or a Dask cluster.

Functions get bytes and return values, so no disk is shared with the workers.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from data_manifests.errors import CurateError

Result = TypeVar("Result")

# Below this many images, starting the processes takes longer than they save.
_WORTH_A_POOL = 24
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Each image needs the same large buffers again. Keeping them saves a tenth of a worker's time.
_KEEP_MEMORY = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000"
    ":glibc.malloc.mmap_threshold=0x2000000"
}


class Workers:
    """Runs functions through `submit`, or in this process if there is none."""

    def __init__(self, count: int = 1, submit: Callable[..., Any] | None = None) -> None:
        self.count = count
        self._submit = submit
        self._turn = threading.Lock()  # dlib's detector is not safe to share between threads.

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call once and wait. Many threads may do so at a time."""
        if self._submit:
            return self._submit(function, *arguments).result()
        with self._turn:
            return function(*arguments)

    def run_together(self, calls: Sequence[Callable[[], Result]]) -> list[Result]:
        """Like `run` for each, in one trip to one worker."""
        return self.run(_call_each, calls) if calls else []

    def map(self, function: Callable[..., Result], calls: Iterable[tuple]) -> Iterator[Result]:
        """The results in order, with only a few calls in memory at once."""
        if not self._submit:
            yield from (function(*arguments) for arguments in calls)
            return
        waiting: deque[Any] = deque()
        for arguments in calls:
            waiting.append(self._submit(function, *arguments))
            if len(waiting) >= 4 * self.count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _call_each(calls: Sequence[Callable[[], Result]]) -> list[Result]:
    return [call() for call in calls]


@contextmanager
def start_workers(scheduler: str | None, jobs: int) -> Iterator[Workers]:
    """Workers for about this many jobs. None outlives the block, or this process."""
    if scheduler:
        with _cluster(scheduler) as workers:
            yield workers
    elif jobs < _WORTH_A_POOL:
        yield Workers()
    else:
        with _local_pool() as workers:
            yield workers


@contextmanager
def _local_pool() -> Iterator[Workers]:
    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    import cv2
    import loky
    from threadpoolctl import threadpool_limits

    count = loky.cpu_count()
    pool = loky.ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD | _KEEP_MEMORY
    )
    finished = threading.Event()
    watcher = threading.Thread(target=_watch, args=(pool, finished), daemon=True)
    watcher.start()
    # The workers fill the cores, so the libraries' own threads would only spin.
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield Workers(count, pool.submit)
    except BrokenExecutor as error:
        raise CurateError(
            "A worker process died, most likely for lack of memory. "
            "What was finished is saved: run the same command again."
        ) from error
    finally:
        cv2.setNumThreads(opencv_threads)
        pool.shutdown(kill_workers=True)
        finished.set()
        # It holds the pool's semaphores, and loky warns of a leak if it frees them during exit.
        watcher.join()


def _watch(pool: Any, finished: threading.Event) -> None:
    """Break the pool if a worker is killed halfway through sending a result.

    loky would wait for the rest for ever, since the other workers and this process hold the pipe
    open. It has no public way to close it.
    """
    import psutil

    results, processes = pool._result_queue, pool._processes
    while not finished.wait(0.5):
        workers = list(processes.values())
        # loky notices any other death by itself, and needs only a moment to clear up.
        if any(worker.exitcode for worker in workers) and not finished.wait(2):
            for worker in workers:
                if worker.exitcode is None:
                    with suppress(psutil.NoSuchProcess):
                        psutil.Process(worker.pid).kill()
            results._writer.close()
            return


def _start_worker(parent: int) -> None:
    import psutil

    def leave_with_parent() -> None:
        # Windows goes on reporting a dead parent's id, so `os.getppid` would not tell.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    # Ctrl-C and job schedulers signal the whole process group. The parent saves its work first.
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    import cv2

    cv2.setNumThreads(1)


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise CurateError("--scheduler needs Dask: install the `cluster` extra.") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CurateError(
            f"No Dask scheduler answers at {address}. Start one, or leave out --scheduler."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise CurateError(f"The Dask scheduler at {address} has no workers.") from error

        def submit(function: Callable[..., Any], *arguments: Any) -> Any:
            return client.submit(_in_turn, function, *arguments, pure=False)

        try:
            yield Workers(len(client.nthreads()), submit)
        except KilledWorker as error:
            raise CurateError(
                "Dask's workers keep dying. What was finished is saved: see their logs, "
                "then run the same command again."
            ) from error


_THIS_PROCESS = Workers()


def _in_turn(function: Callable[..., Result], *arguments: Any) -> Result:
    """A Dask worker may have several threads."""
    return _THIS_PROCESS.run(function, *arguments)
