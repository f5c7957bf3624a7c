/* A correct game. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int disks[3][3] = {{3, 2, 1}}, height[3] = {3};

static void show(void) {
    for (int tower = 0; tower < 3; tower++) {
        printf("\n%c:", 'A' + tower);
        for (int i = 0; i < height[tower]; i++) printf(" %d", disks[tower][i]);
    }
    printf("\n\n");
}

static int ask(const char *prompt) {
    char line[4096];
    for (;;) {
        printf("%s", prompt);
        if (!fgets(line, sizeof line, stdin) || !strcmp(line, "quit\n") || !strcmp(line, "QUIT\n")) exit(0);
        if (strlen(line) == 2 && strchr("ABCabc", line[0])) return (line[0] | 0x20) - 'a';
    }
}

int main(void) {
    for (show(); height[2] < 3; show()) {
        int from = ask("Move disk from tower? ");
        int to = ask("Move disk to tower? ");
        if (height[from] && (!height[to] || disks[to][height[to] - 1] > disks[from][height[from] - 1]))
            disks[to][height[to]++] = disks[from][--height[from]];
    }
    puts("*** Victory! ***");
}
