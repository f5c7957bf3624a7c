limit = float(input("Limit in mm: "))
total = count = wet = 0
with open("rain.txt") as file:
    for line in file:
        total += float(line)
        count += 1
        if float(line) > limit:
            wet += 1
print("Mean:", round(total / count, 2), "mm")
print("Days above the limit:", wet)
