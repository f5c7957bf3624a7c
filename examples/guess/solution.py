"""The player guesses a number from 1 to 20."""

import random

secret = random.randint(1, 20)
print("Welcome to the guessing game!")
tries = 1
guess = int(input("Your guess: "))
while guess != secret:
    print("Too high." if guess > secret else "Too low.")
    guess = int(input("Your guess: "))
    tries += 1
print(f"Right! Tries: {tries}")
