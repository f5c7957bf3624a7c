"""An invented submission: it was never finished."""


def main():
    print_towers([3, 2, 1], [], [])  # noqa: F821


main()
