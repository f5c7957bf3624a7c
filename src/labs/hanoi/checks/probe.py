"""Calls a student's functions one at a time and reports on each contract.

Runs as `python3 -c <this> FILE`. Reads one line of JSON, then writes one line for each check.
"""

from __future__ import annotations

import sys

# The student's folder must not shadow the modules that this script imports.
if "" in sys.path:
    sys.path.remove("")

import __future__

import _thread
import ast
import itertools
import json
import os
import re
import time
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, NoReturn

SHOWN_LINES = 12
THREE_DISKS = [(0, 1), (0, 2), (1, 2), (0, 1), (2, 0), (2, 1), (0, 1)]


class Broken(Exception):
    """A contract does not hold."""

    def __init__(self, problem: str, expected: Sequence[str] = (), printed: Sequence[str] = ()) -> None:
        super().__init__(problem)
        self.report: dict[str, object] = {
            "problem": problem[:400],
            "expected": list(expected),
            "printed": [line[:400] for line in printed[:SHOWN_LINES]],
        }


class Call:
    """Runs student code on a thread of its own, with `answers` as its input.

    Code that wants more input is left blocked for good: no `except:` can swallow that.
    """

    current: Call

    def __init__(self, function: Callable[..., object], args: Sequence[object], answers: Sequence[str] = ()) -> None:
        self.answers = list(answers)
        self.value: object = None
        self.error: BaseException | None = None
        self.blocked = False
        self.done = _thread.allocate_lock()
        self.done.acquire()
        Call.current = self
        os.ftruncate(1, 0)
        _thread.start_new_thread(self.run, (function, args))
        self.done.acquire()
        for stream in (sys.stdout, sys.stderr):
            if not getattr(stream, "closed", False):
                stream.flush()
        output = os.pread(1, 1 << 16, 0).decode(errors="replace")
        self.output = re.sub(r"\x1b\[[0-9;]*m|\r", "", output)

    def run(self, function: Callable[..., object], args: Sequence[object]) -> None:
        try:
            self.value = function(*args)
        except BaseException as error:
            self.error = error
        self.done.release()

    def next_answer(self) -> str:
        if not self.answers:
            self.blocked = True
            self.done.release()
            never = _thread.allocate_lock()
            never.acquire()
            never.acquire()
        return self.answers.pop(0) + "\n"

    def result(self, shown: str) -> object:
        """The value returned. `shown` is the call as a message names it."""
        if self.blocked:
            raise Broken(f"{shown} asks for more input")
        if isinstance(self.error, SystemExit):
            raise Broken(f"{shown} exits the program")
        if self.error is not None:
            broken = Broken(f"{shown} raises {type(self.error).__name__}: {self.error}")
            broken.report["exception"] = type(self.error).__name__
            raise broken
        return self.value


class Keyboard:
    """Stands in for sys.stdin, and so serves input() too."""

    encoding = "utf-8"

    def readline(self, _size: int = -1) -> str:
        return Call.current.next_answer()

    read = __next__ = readline

    def __iter__(self) -> Keyboard:
        return self

    def isatty(self) -> bool:
        return False

    def close(self) -> None:
        """exit() calls this."""


class Student:
    """A student's file, loaded one statement at a time, so that a call of main() stops only itself."""

    def __init__(self, path: str, request: dict[str, Any]) -> None:
        self.request = request
        with open(path, "rb") as file:
            self.source = file.read()
        self.tree = ast.parse(self.source, path)
        module = types.ModuleType("__main__")
        module.__file__ = path
        self.names = vars(module)
        sys.modules["__main__"] = module
        sys.argv[:] = [path, *request["args"]]
        sys.path.insert(0, os.getcwd())
        flags = 0
        for statement in self.tree.body:
            code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            Call(exec, (code, self.names))

    def find(self, name: str) -> Callable[..., object]:
        found = self.names.get(name)
        if not callable(found):
            raise Broken(f"{name} is not defined at the top level of the file")
        return found  # type: ignore[no-any-return]

    def positions(self) -> Iterator[list[list[int]]]:
        disks = self.request["disks"]
        for places in itertools.product(range(3), repeat=min(disks, 4)):
            for rest in (0, 2) if disks > 4 else (0,):
                place = [rest] * (disks - len(places)) + list(places)
                yield [[disks - at for at in range(disks) if place[at] == tower] for tower in range(3)]

    def pairs(self) -> Iterator[tuple[list[int], list[int]]]:
        """Each distinct source and target, as fresh lists. They may be one and the same list."""
        seen = set()
        for towers in self.positions():
            for source, target in itertools.product(range(3), repeat=2):
                key = (tuple(towers[source]), tuple(towers[target]), source == target)
                if key not in seen:
                    seen.add(key)
                    copy = [list(tower) for tower in towers]
                    yield copy[source], copy[target]

    def call_unchanged(self, name: str, lists: Sequence[list[int]]) -> tuple[str, Call]:
        """Calls a function that must leave its lists as they are."""
        shown, before = show(name, lists), [list(tower) for tower in lists]
        if len(lists) == 2 and lists[0] is lists[1]:
            shown += ", given the same tower twice,"
        call = Call(self.find(name), lists)
        call.result(shown)
        if list(lists) != before:
            raise Broken(f"{shown} changes its lists to {show('', lists)}")
        return shown, call

    def expect_bool(self, name: str, lists: Sequence[list[int]], expected: bool) -> None:
        shown, call = self.call_unchanged(name, lists)
        if call.value is not expected:
            raise Broken(f"{shown} returns {call.value!r}, not {expected}")


def show(name: str, args: Sequence[object]) -> str:
    return f"{name}({', '.join(map(repr, args))})"


def is_legal(source: list[int], target: list[int]) -> bool:
    return bool(source) and (not target or target[-1] > source[-1])


def lines_of(text: str) -> list[str]:
    return [line.rstrip(" \t") for line in text.split("\n")]


def print_towers(student: Student) -> None:
    for towers, layouts in student.request["boards"]:
        shown, call = student.call_unchanged("print_towers", towers)
        # The blank line above the prompt may be printed here or in main().
        if not any(lines_of(call.output) == lines_of(text + gap) for text in layouts for gap in ("", "\n")):
            expected = layouts[0].splitlines()
            raise Broken(f"{shown} does not print the handout's board", expected, call.output.splitlines())


def get_tower(student: Student) -> None:
    function = student.find("get_tower")
    junk = student.request["junk"]
    scripts = [[letter] for letter in "AaBbCc"] + [[word, "B"] for word in junk] + [["D", "c"], [*junk, "c"]]
    scripts += [before + [word] for word in student.request["quit"] for before in ([], ["D"])]
    for index, answers in enumerate(scripts):
        # Any prompt must be shown, but some programs know only the lab's.
        prompt = "Which one? " if index % 2 else student.request["prompt"]
        towers = [[3], [2], [1]]
        shown = f"{show('get_tower', [*towers, prompt])}, given {', then '.join(map(repr, answers))},"
        call = Call(function, [*towers, prompt], answers)
        is_quit = answers[-1] in student.request["quit"]
        if is_quit and isinstance(call.error, SystemExit) and not call.answers:
            continue
        value = call.result(shown)
        if is_quit:
            raise Broken(f"{shown} returns {value!r} and does not exit")
        wanted = towers["abc".index(answers[-1].lower())]
        if call.answers:
            raise Broken(f"{shown} does not ask again")
        if value is not wanted:
            what = "a copy" if value == wanted else repr(value)
            raise Broken(f"{shown} returns {what}, not the list tower_{answers[-1].lower()} itself")
        if towers != [[3], [2], [1]]:
            raise Broken(f"{shown} changes the towers")
        if call.output.count(prompt.strip()) < len(answers):
            raise Broken(f"{shown} does not show its prompt each time", [prompt], call.output.splitlines())


def validate_move(student: Student) -> None:
    for source, target in student.pairs():
        student.expect_bool("validate_move", [source, target], is_legal(source, target))


def move_disk(student: Student) -> None:
    for source, target in student.pairs():
        if is_legal(source, target):
            shown, expected = show("move_disk", [source, target]), [source[:-1], target + source[-1:]]
            value = Call(student.find("move_disk"), [source, target]).result(shown)
            if [source, target] != expected:
                raise Broken(f"{shown} leaves {source} and {target}, not {expected[0]} and {expected[1]}")
            if value is not None:
                raise Broken(f"{shown} returns {value!r}, but should return nothing")


def check_victory(student: Student) -> None:
    for towers in student.positions():
        student.expect_bool("check_victory", towers, not towers[0] and not towers[1])
    stack = list(range(student.request["disks"], 0, -1))
    for order in itertools.islice(itertools.permutations(stack), 1, 24):
        student.expect_bool("check_victory", [[], [], list(order)], False)


def hanoi_class(student: Student) -> None:
    import inspect

    hanoi = student.find("Hanoi")
    if not isinstance(hanoi, type):
        raise Broken("Hanoi is not a class")
    puzzle: Any = Call(hanoi, [3]).result("Hanoi(3)")
    for name in ("display", "solve", "move"):
        if not callable(getattr(puzzle, name, None)):
            raise Broken(f"Hanoi has no method {name}")
    for name in ("display", "solve"):
        try:
            inspect.signature(getattr(puzzle, name)).bind()
        except TypeError:
            raise Broken(f"Hanoi.{name} needs arguments, but should take none") from None
    shown_at_first = Call(puzzle.display, []).output
    for bad in (0, -1, 2.5, "x"):
        call = Call(hanoi, [bad])
        if not isinstance(call.error, ValueError):
            call.result(f"Hanoi({bad!r})")
            raise Broken(f"Hanoi({bad!r}) does not raise ValueError")
        if not str(call.error):
            raise Broken(f"Hanoi({bad!r}) raises ValueError without a message")
    second: Any = Call(hanoi, [3]).result("Hanoi(3)")
    if Call(second.display, []).output != shown_at_first:
        raise Broken("a second Hanoi(3) does not start as the first did, so they share their pegs")
    # The handout leaves move's parameters open, so it is called only if it takes two peg numbers.
    if all(Call(second.move, step).error is None for step in THREE_DISKS):
        refuses_larger_disks(hanoi)
    elif not asserts(puzzle.move, {**student.names, **vars(hanoi)}, set()):
        raise Broken("Hanoi.move has no assert")


def refuses_larger_disks(hanoi: type) -> None:
    """Tries each move onto a smaller disk from each position, nearest first."""
    reached: list[tuple[list[list[int]], list[tuple[int, int]]]] = [([[3, 2, 1], [], []], [])]
    for pegs, way in reached:
        for source, target in itertools.permutations(range(3), 2):
            if is_legal(pegs[source], pegs[target]):
                after = [list(peg) for peg in pegs]
                after[target].append(after[source].pop())
                if all(after != known for known, _ in reached):
                    reached.append((after, [*way, (source, target)]))
            elif pegs[source]:
                puzzle: Any = Call(hanoi, [3]).result("Hanoi(3)")
                for step in way:
                    Call(puzzle.move, step)
                if not isinstance(Call(puzzle.move, (source, target)).error, AssertionError):
                    raise Broken(f"with the pegs at {pegs}, no assert stops move({source}, {target})")


def asserts(function: object, names: dict[str, Any], seen: set[str]) -> bool:
    """Whether a function, or one that it names, has an assert statement."""
    import dis
    import inspect

    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    if code is None:
        return False
    if any("ASSERTION" in (step.opname + step.argrepr).upper() for step in dis.get_instructions(code)):
        return True
    fresh = [name for name in code.co_names if name not in seen]
    seen.update(fresh)
    return any(asserts(names.get(name), names, seen) for name in fresh)


def style(student: Student) -> None:
    if student.source.lstrip(b"\xef\xbb\xbf").startswith(b"#!"):
        raise Broken("the file starts with a #! line")
    pending, missing = list(student.tree.body), []
    while pending:
        node = pending.pop(0)
        if isinstance(node, (ast.ClassDef, ast.FunctionDef)) and not ast.get_docstring(node):
            missing.append(f"{node.name} (line {node.lineno})")
        if isinstance(node, ast.ClassDef):
            pending[:0] = node.body
    if missing:
        raise Broken(f"there is no docstring in {', '.join(missing)}")
    if not any(isinstance(node, (ast.ClassDef, ast.FunctionDef)) for node in student.tree.body):
        if not ast.get_docstring(student.tree):
            raise Broken("the file has no docstring")


CONTRACTS = {
    "print_towers": print_towers,
    "get_tower": get_tower,
    "validate_move": validate_move,
    "move_disk": move_disk,
    "check_victory": check_victory,
    "class": hanoi_class,
    "style": style,
}


def main() -> NoReturn:
    request = json.loads(input("request: "))
    terminal, end_process = os.dup(1), os._exit
    capture = os.open(".probe-output", os.O_RDWR | os.O_CREAT | os.O_APPEND)
    os.dup2(capture, 1)
    os.dup2(capture, 2)
    sys.stdin = Keyboard()
    os._exit = sys.exit  # type: ignore[assignment]
    # All the calls share one limit on the clock, which a pause after each bad answer would use up.
    time.sleep = lambda _: None
    student = Student(sys.argv[2], request)
    for name in request["checks"]:
        try:
            CONTRACTS[name](student)
            report = {}
        except Broken as broken:
            report = broken.report
        # A lone surrogate is no JSON that the harness can read.
        line = json.dumps(report, ensure_ascii=False).encode(errors="replace")
        os.write(terminal, request["token"].encode() + line + b"\n")
    end_process(0)


main()
