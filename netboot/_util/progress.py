"""Progress bars. Each call of the user's gets one line, which steps at any depth report to."""

import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from netboot._util.threads import holding, ignoring_warnings

Item = TypeVar("Item")
Progress = bool | Literal["auto"]

_BAR_DELAY = 1.0
_REFRESH_SECONDS = 0.2


@dataclass(eq=False)
class _Step:
    label: str
    total: int | None = None
    done: int = 0
    started: float = field(default_factory=time.time)


class _Line:
    """Shows the outermost step that counts its work, and between such steps, the time so far.

    A thread of its own draws it, so that it moves even while one compiled call runs.
    """

    def __init__(self, is_forced: bool) -> None:
        self.is_forced = is_forced
        self.step = self.idle = _Step("working")
        self._shown: _Step | None = None
        self._bar: Any = None
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_drawing, daemon=True)
        self._thread.start()

    def draw(self) -> None:
        with self._lock:
            if (step := self.step) is not self._shown:
                self._open(step)
            self._bar.n = step.done
            self._bar.refresh()

    def finish_step(self) -> None:
        if self.is_forced:
            self.draw()
        with self._lock:
            self.step = self.idle
            self._close_bar()

    def close(self) -> None:
        self._ended.set()
        self._thread.join()
        self._close_bar()

    def _keep_drawing(self) -> None:
        pause = _BAR_DELAY
        while not self._ended.wait(pause):
            self.draw()
            pause = _REFRESH_SECONDS

    def _open(self, step: _Step) -> None:
        with ignoring_warnings():  # tqdm warns in a notebook without widgets.
            from tqdm.auto import tqdm
        self._close_bar()
        layout = "{desc}: {elapsed}" if step is self.idle else None
        stays = self.is_forced and step is not self.idle
        self._bar = tqdm(total=step.total, desc=step.label, leave=stays, bar_format=layout)
        self._bar.start_t, self._shown = step.started, step

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = self._shown = None


@dataclass(frozen=True)
class _Call:
    """Where the current call shows progress, and what tells a worker that it was abandoned."""

    line: _Line | None = None
    abandoned: threading.Event | None = None


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


@contextmanager
def showing(progress: Progress) -> Iterator[None]:
    """Show the progress of everything inside, or of nothing. The outermost choice holds."""
    if _call.get() is not None:
        yield
        return
    line = _Line(progress is True) if (_is_watched() if progress == "auto" else progress) else None
    try:
        with holding(_call, _Call(line)):
            yield
    finally:
        if line:
            line.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def as_worker(abandoned: threading.Event | None = None) -> Iterator[None]:
    """Show nothing. Ctrl-C reaches only the main thread, so steps here stop at the event."""
    with holding(_call, _Call(None, abandoned)):
        yield


@contextmanager
def counting(total: int, label: str) -> Iterator[Callable[[int], None]]:
    """A step of `total` units. It gives the function to call as more of them are done."""
    with showing("auto"):
        call, step = _call.get() or _Call(), _Step(label, total)
        line = call.line if call.line and call.line.step is call.line.idle else None

        def advance(count: int) -> None:
            if call.abandoned and call.abandoned.is_set():
                raise KeyboardInterrupt
            step.done += count

        if line:
            line.step = step
        try:
            yield advance
        finally:
            if line:
                line.finish_step()


def resume(work: Callable[[int], int], total: int, label: str) -> None:
    """Call `work` until all units are done. It takes the unit to start at, and returns the next."""
    done = work(0)
    if done < total:
        with counting(total, label) as advance:
            advance(done)
            while done < total:
                before, done = done, work(done)
                advance(done - before)


def for_each(work: Callable[[Item], Any], items: Collection[Item], label: str) -> list[Any]:
    """Apply `work` to each item, with one progress bar for them all."""
    results = []
    with counting(len(items), label) as advance:
        for item in items:
            results.append(work(item))
            advance(1)
    return results
