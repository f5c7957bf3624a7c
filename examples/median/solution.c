#include <stdio.h>

int main(void) {
    int a, b, c;
    printf("Enter three integers: ");
    scanf("%d %d %d", &a, &b, &c);
    int low = a < b ? a : b, high = a < b ? b : a;
    int median = c < low ? low : c > high ? high : c;
    printf("The median is %d.\n", median);
    return 0;
}
