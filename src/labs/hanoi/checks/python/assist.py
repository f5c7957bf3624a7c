"""Runs a student's program on the terminal, with a forgotten main() called or with stand-ins."""

from __future__ import annotations

import os
import sys
import types

from hanoi_right import run_program, stand_ins
from hanoi_settings import SETTINGS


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

    run_program(sys.argv[0], vars(module), stand_ins(SETTINGS["lab"], SETTINGS["stand_ins"]))
    if SETTINGS["calls_main"]:
        module.main()


main()
