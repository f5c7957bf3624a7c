"""A correct game. The suite's other games are patches on it."""


def print_towers(tower_a, tower_b, tower_c):
    print()
    for label, tower in zip("ABC", [tower_a, tower_b, tower_c]):
        row = label + ":"
        for disk in tower:
            row += " " + str(disk)
        print(row)


def get_tower(tower_a, tower_b, tower_c, prompt):
    while True:
        answer = input(prompt)
        if answer in ("A", "a"):
            return tower_a
        if answer in ("B", "b"):
            return tower_b
        if answer in ("C", "c"):
            return tower_c
        if answer in ("QUIT", "quit"):
            exit()


def validate_move(src, dst):
    if len(src) == 0:
        return False
    if len(dst) == 0:
        return True
    return dst[-1] > src[-1]


def move_disk(src, dst):
    dst.append(src.pop())


def check_victory(tower_a, tower_b, tower_c):
    return tower_a == [] and tower_b == [] and tower_c == sorted(tower_c, reverse=True)


def main():
    a, b, c = [3, 2, 1], [], []
    while not check_victory(a, b, c):
        print_towers(a, b, c)
        print()
        src = get_tower(a, b, c, "Move disk from tower? ")
        dst = get_tower(a, b, c, "Move disk to tower? ")
        if validate_move(src, dst):
            move_disk(src, dst)
    print_towers(a, b, c)
    print()
    print("*** Victory! ***")


main()
