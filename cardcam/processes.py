"""Work on all cores: a short job on threads, and a long one in other processes, which leave the window its GIL.

loky starts those without running the caller's script again, so that needs no `__main__` guard. It pickles closures too.
"""

import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from cardcam.allocator import reuse_free_memory
from cardcam.errors import CardcamError
from cardcam.progress import Progress

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

WORTH_A_THREAD = 0.2  # seconds of work
WORTH_A_PROCESS = 12.0  # starting one takes a second of every core, while threads lose about a fifth to the GIL
MOST_WORKERS = 4  # each holds the libraries, and a picture that may take a gigabyte
CHUNK_SECONDS = 0.1
IDLE_SECONDS = 10  # then a worker ends, and its memory is free again
HEEDING_SECONDS = 0.1  # between two chances to cancel

_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_SAFE_PATH = "PYTHONSAFEPATH"  # keeps files in the current folder from posing as libraries
_ENVIRONMENT = {_SAFE_PATH: "1", **dict.fromkeys(_ONE_THREAD, "1")}
_ENDED = "A helper process ended before its work was done; close other programs to free memory, and try again."
_environment_lock = threading.Lock()
_lifelines: list[tuple["Connection", "Connection"]] = []

is_worker = False
"""Whether this process is one that this module started."""


def on_all_cores(work: Callable[[T], R], items: Iterable[T], count: int, seconds_each: float) -> Iterator[R]:
    """Like `map`, for `count` items that each take roughly `seconds_each`. A short job stays in this process.

    Items are taken only a little ahead of the answers, so the work ends soon after the caller stops asking.
    """
    if count * seconds_each < WORTH_A_PROCESS:
        yield from (map if count * seconds_each < WORTH_A_THREAD else on_threads)(work, items)
        return
    pool, workers = _pool()
    remaining, size = iter(items), max(round(CHUNK_SECONDS / seconds_each), 1)
    chunks = iter(lambda: list(islice(remaining, size)), [])
    try:
        yield from chain.from_iterable(_in_order((pool.submit(_each, work, each) for each in chunks), 3 * workers))
    except BrokenExecutor as error:
        raise CardcamError(_ENDED) from error


def on_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, for work that is mostly done in libraries which release the GIL. `items` are taken on this thread."""
    return finished_on_threads(partial(work, item) for item in items)


def finished_on_threads(answers: Iterable[R | Callable[[], R]]) -> Iterator[R]:
    """Pass on these answers in order. One that is still a function is called on another thread."""
    threads = min(_cores(), MOST_WORKERS)
    pool = ThreadPoolExecutor(threads, "helper")
    try:
        yield from _in_order((pool.submit(each) if callable(each) else _done(each) for each in answers), 4 * threads)
    finally:
        pool.shutdown(cancel_futures=True)


def in_process(work: Callable[[Progress], R], progress: Progress) -> R:
    """Call `work` in a process of its own. If `progress` raises, that process is ended wherever it is."""
    from loky.backend import get_context

    _start_trackers()
    context = get_context("loky")
    news, their_end = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(work, their_end, _lifeline()), env=_ENVIRONMENT)
    with news:
        with their_end:
            process.start()
        try:
            return _awaited(news, progress)  # type: ignore[no-any-return]
        except BaseException:
            process.terminate()
            raise
        finally:
            process.join()


def _done(answer: R) -> Future[R]:
    (future := Future[R]()).set_result(answer)
    return future


def _in_order(futures: Iterable[Future[R]], ahead: int) -> Iterator[R]:
    pending: deque[Future[R]] = deque()
    for future in futures:
        pending.append(future)
        while pending and (len(pending) > ahead or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _pool() -> tuple[Executor, int]:
    """The one pool, and its size. Its workers start with the first job."""
    import loky

    _start_trackers()
    workers = min(loky.cpu_count(), MOST_WORKERS)
    pool = loky.get_reusable_executor(
        workers, timeout=IDLE_SECONDS, initializer=_serve, initargs=(_lifeline(),), env=_ENVIRONMENT
    )
    return pool, workers


def _start_trackers() -> None:
    """Start the resource trackers with a safe path. loky would give them this process's environment, unlike workers."""
    from multiprocessing import resource_tracker as pythons

    from loky.backend import resource_tracker as lokys

    with _environment_lock:
        before = os.environ.get(_SAFE_PATH)
        os.environ[_SAFE_PATH] = "1"
        try:
            lokys.ensure_running()
            if os.name == "posix":
                pythons.ensure_running()
        finally:
            del os.environ[_SAFE_PATH]  # the user's own programs must not inherit it
            if before is not None:
                os.environ[_SAFE_PATH] = before


def _awaited(news: "Connection", progress: Progress) -> Any:
    steps = 0, 0
    while True:
        progress(*steps)
        if news.poll(HEEDING_SECONDS):
            try:
                kind, value = news.recv()
            except (EOFError, OSError) as error:
                raise CardcamError(_ENDED) from error
            if kind == "answer":
                return value
            if kind == "error":
                raise value
            steps = value


def _answer(work: Callable[[Progress], object], news: "Connection", lifeline: "Connection") -> None:
    _serve(lifeline)
    try:
        news.send(("answer", work(lambda *steps: news.send(("steps", steps)))))
    except Exception as error:
        error.add_note(traceback.format_exc())
        news.send(("error", error))
    _pool()[0].shutdown()  # or this process would wait for its idle workers


def _each(work: Callable[[T], R], chunk: list[T]) -> list[R]:
    return list(map(work, chunk))


def _lifeline() -> "Connection":
    """The reading end of a pipe that nobody writes to. It closes when this process ends, even if that is killed."""
    from loky.backend import get_context

    if not _lifelines:
        _lifelines.append(get_context("loky").Pipe(duplex=False))
    return _lifelines[0][0]


def _serve(lifeline: "Connection") -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    global is_worker
    is_worker = True
    reuse_free_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115 - The Start menu gives none; loky needs one.
    threading.Thread(target=end_with_parent, daemon=True).start()
