"""Runs a student's program on the terminal, with a forgotten main() called or with stand-ins."""

from __future__ import annotations

import os
import sys
import types

from hanoi_right import Right, is_legal, run_program
from hanoi_settings import SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def stand_in(name: str) -> Callable[[Any], Any]:
    right = getattr(Right(SETTINGS["lab"]), name)
    if name != "validate_move":
        return lambda own: right

    def with_own_refusals(own: Any) -> Any:
        """The checks of illegal moves are about this function, so those stay the student's to judge."""

        def validate_move(src: list[int], dst: list[int]) -> Any:
            return is_legal(src, dst) or own(src, dst)

        return validate_move

    return with_own_refusals


def print_students_traceback(kind: type[BaseException], error: BaseException, _: object) -> None:
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if ".harness" not in frame.filename]
    lines = [*traceback.format_list(frames), *traceback.format_exception_only(kind, error)]
    sys.stderr.write("Traceback (most recent call last):\n" + "".join(lines))


def main() -> None:
    del sys.argv[0]
    sys.path[0] = os.getcwd()
    sys.excepthook = print_students_traceback
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = sys.argv[0]

    run_program(sys.argv[0], vars(module), {name: stand_in(name) for name in SETTINGS["stand_ins"]})
    if SETTINGS["calls_main"]:
        module.main()


main()
