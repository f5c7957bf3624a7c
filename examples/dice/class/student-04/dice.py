import random


def points(first, second):
    return (first + second) * (2 if first == second else 1)


def verdict(total):
    return "You win" if total > 8 else "You lose"


def save(name, total):
    with open("scores.txt", "a") as scores:
        scores.write(f"{name}: {total}\n")


if __name__ == "__main__":
    name = input("Name: ")
    first, second = random.randint(1, 6), random.randint(1, 6)
    print("You rolled", first, "and", second)
    print(verdict(points(first, second)))
    save(name, points(first, second))
