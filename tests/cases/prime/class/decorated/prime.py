import os

os.system("cls")
print("*** Lab 3 ***\n")
n = int(input("Number? "))
if n > 1 and all(n % d for d in range(2, n)):
    print(n, "is prime")
else:
    print(n, "is not prime")
input("Press Enter to exit")
