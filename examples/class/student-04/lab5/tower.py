"""An invented submission: it prints lists, and a stack on B wins."""


def print_towers(tower_a, tower_b, tower_c):
    print()
    print("A:", tower_a)
    print("B:", tower_b)
    print("C:", tower_c)


def get_tower(tower_a, tower_b, tower_c, prompt):
    towers = {"a": tower_a, "b": tower_b, "c": tower_c}
    answer = input(prompt)
    while answer.lower() not in towers:
        if answer in ("quit", "QUIT"):
            exit()
        answer = input(prompt)
    return towers[answer.lower()]


def validate_move(src, dst):
    return src != [] and (dst == [] or dst[-1] > src[-1])


def move_disk(src, dst):
    dst.append(src.pop())


def check_victory(tower_a, tower_b, tower_c):
    return [3, 2, 1] in (tower_b, tower_c)


def main():
    towers = [3, 2, 1], [], []
    print_towers(*towers)
    while not check_victory(*towers):
        print()
        src = get_tower(*towers, "Move disk from tower? ")
        dst = get_tower(*towers, "Move disk to tower? ")
        if validate_move(src, dst):
            move_disk(src, dst)
        else:
            print("That move is not allowed.")
        print_towers(*towers)
    print("\n*** Victory! ***")


main()
