"""Run a long kernel in short calls, so that Ctrl-C can stop it and a progress bar can move."""

from collections.abc import Callable
from typing import Any

from netboot._util.progress import resume

# Python cannot see Ctrl-C while a kernel runs, so a long one returns after this many steps.
STEPS_PER_CALL = 30_000_000


def run_paced(kernel: Callable[..., int], count: int, label: str, *arguments: Any) -> None:
    """Run a kernel over items 0 to `count` - 1.

    Its last two arguments are the item to start from and the steps that it may take. It returns
    the first item that it has not finished.
    """
    resume(lambda start: kernel(*arguments, start, STEPS_PER_CALL), count, label)
