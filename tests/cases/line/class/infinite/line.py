m = int(input("m: "))
c = int(input("c: "))
print("y = inf")
