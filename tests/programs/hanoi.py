"""A correct solver. The suite's other solvers are patches on it."""

import sys


class Hanoi:
    """The puzzle."""

    def __init__(self, n):
        """Stack n disks on peg 0."""
        if not isinstance(n, int) or n < 1:
            raise ValueError("n must be a positive integer")
        self.n = n
        self.pegs = [list(range(n, 0, -1)), [], []]
        self.moves = 0
        self.depth = 0
        self.verbose = False

    def display(self):
        """Print the pegs."""
        for number, peg in enumerate(self.pegs):
            print(f"{number}:", *peg)
        print()

    def move(self, src, dst):
        """Move one disk."""
        assert not self.pegs[dst] or self.pegs[dst][-1] > self.pegs[src][-1]
        self.pegs[dst].append(self.pegs[src].pop())
        self.moves += 1
        if self.verbose:
            self.display()

    def shift(self, n, src, dst, depth):
        """Move n disks."""
        self.depth = max(self.depth, depth)
        if n == 1:
            self.move(src, dst)
        else:
            self.shift(n - 1, src, 3 - src - dst, depth + 1)
            self.move(src, dst)
            self.shift(n - 1, 3 - src - dst, dst, depth + 1)

    def solve(self):
        """Move every disk to peg 1."""
        if self.verbose:
            self.display()  # the start
        self.shift(self.n, 0, 1, 1)


def main():
    """Solve for the command line's n."""
    args = [arg for arg in sys.argv[1:] if arg != "-v"]
    if len(args) != 1:
        sys.exit("usage: python hanoi.py [-v] n")
    puzzle = Hanoi(int(args[0]))
    puzzle.verbose = "-v" in sys.argv
    puzzle.solve()
    print("Moves:", puzzle.moves)
    print("Maximum recursion depth:", puzzle.depth)


if __name__ == "__main__":
    main()
