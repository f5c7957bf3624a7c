"""Reports the mean rainfall, and how many days were wetter than a limit."""

with open("rain.txt") as file:
    days = [float(line) for line in file]

limit = float(input("Limit in mm: "))
wet = [day for day in days if day > limit]
print(f"Mean: {sum(days) / len(days):.2f} mm")
print(f"Days above the limit: {len(wet)}")
