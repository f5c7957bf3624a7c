#include <stdio.h>

int main(void) {
    int a, b, c;
    printf("Enter three integers: ");
    scanf("%d %d %d", &a, &b, &c);
    int median = c;
    if ((b < a && a < c) || (c < a && a < b)) median = a;
    if ((a < b && b < c) || (c < b && b < a)) median = b;
    printf("The median is %d.\n", median);
    return 0;
}
