"""Loaded by Python as `sitecustomize`, before a student's program.

Python then runs the program in its usual way, so that tracebacks, `__name__`, `sys.argv` and the
exit status are untouched. Only modules that cost nothing to import are used here.
"""

import _thread
import _warnings
import gc
import io
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# The harness takes these out of the output. They must match `python.rs`.
SIGNAL = b"\x1b_runner %b\x1b\\"
WAITING = SIGNAL % b"waiting"


class Terminal(io.RawIOBase):
    """Standard input, which says when it is about to wait."""

    name = "<stdin>"

    def __init__(self) -> None:
        # Given descriptor 0 itself, input() would go round this class.
        self.descriptor = os.dup(0)

    def readinto(self, buffer: "Any") -> int:
        # Another thread may have more to print, which only the harness can see.
        if _thread._count() == 0 and not select.select([self.descriptor], [], [], 0)[0]:
            os.write(self.descriptor, WAITING)
        return os.readv(self.descriptor, [buffer])

    def readable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor


def seed_for_good(module: "ModuleType", start: int) -> None:
    # A student's own file may be named random.py.
    generator = getattr(module, "Random", None)
    if generator is None:
        return
    module.seed(start)
    reseed, unseeded = generator.seed, iter(range(start, start + 2**32))

    def seed(self: object, a: object = None, version: int = 2) -> None:
        # Two dice of their own must not always agree.
        reseed(self, next(unseeded) if a is None else a, version)

    shared_seed, generator.seed = module.seed, seed
    # With no argument, seed() would start again from chance.
    vars(module)["seed"] = lambda a=None, version=2: None if a is None else shared_seed(a, version)


class Seeder:
    """Seeds `random` if it is imported, as importing it here would slow every start."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "random":
            return None
        others = [finder for finder in sys.meta_path if finder is not self]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)))
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_seed(module: "ModuleType") -> None:
            load(module)
            seed_for_good(module, self.seed)

        loader.exec_module = load_and_seed
        return spec


def skip_sleeps() -> None:
    """A sleep returns at once, and the clocks jump, so that a loop on the time still ends."""
    sleep, skipped = time.sleep, 0.0

    def skip(seconds: float) -> None:
        nonlocal skipped
        is_valid = isinstance(seconds, (int, float)) and seconds >= 0
        sleep(0 if is_valid else seconds)
        skipped += seconds

    def jumping(clock: "Callable[[], float]") -> "Callable[[], float]":
        return lambda: clock() + skipped

    vars(time)["sleep"] = skip
    for name in ("time", "monotonic", "perf_counter"):
        vars(time)[name] = jumping(vars(time)[name])


def hide_warnings() -> None:
    for category in (SyntaxWarning, DeprecationWarning, FutureWarning, RuntimeWarning, ResourceWarning):
        _warnings.filters.insert(0, ("ignore", None, category, None, 0))


def leave_no_trace() -> None:
    folder = os.environ.pop("PYTHONPATH")
    sys.path.remove(folder)
    os.remove(__file__)
    os.rmdir(folder)
    del sys.modules["select"]


def fork_for_each_run() -> None:
    """Returns only in a child. Starting Python costs more than most runs do, so one start serves many."""
    while True:
        os.set_blocking(0, True)
        request = os.read(0, 4096)
        if not request:
            os._exit(0)
        child = os.fork()
        if child == 0:
            sys.argv += [os.fsdecode(bytes.fromhex(word)) for word in request.decode().strip().split(",")[1:]]
            return

        status = os.waitpid(child, 0)[1]
        ending = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        os.set_blocking(0, True)
        os.write(0, SIGNAL % (b"%d" % ending))


def main() -> None:
    leave_no_trace()
    hide_warnings()
    seed = int(os.environ.pop("RUNNER_SEED"))
    if os.environ.pop("RUNNER_SLEEP") == "skip":
        skip_sleeps()
    if os.isatty(0):
        stdin = io.TextIOWrapper(io.BufferedReader(Terminal()), "utf-8", sys.stdin.errors)
        vars(stdin)["mode"] = "r"
        vars(sys).update(stdin=stdin, __stdin__=stdin)
    if os.environ.pop("RUNNER_FORKS", None):
        # Otherwise each child's collector would touch, and so copy, all that is loaded by now.
        gc.freeze()
        fork_for_each_run()

    # An installed package may have imported it already, and then a fork seeds it afresh.
    if "random" in sys.modules:
        seed_for_good(sys.modules["random"], seed)
    else:
        sys.meta_path.insert(0, Seeder(seed))


main()
