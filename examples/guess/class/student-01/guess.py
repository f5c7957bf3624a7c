import random

secret = random.randrange(1, 21)
print("Welcome, and good luck.")
tries = 1
guess = int(input("Your guess: "))
while guess != secret:
    print("Too high." if guess > secret else "Too low.")
    guess = int(input("Your guess: "))
    tries += 1
print(f"Right! Tries: {tries}")
