import java.util.ArrayDeque;
import java.util.List;
import java.util.Scanner;

/** A correct game. */
public class Tower {
    static final Scanner KEYS = new Scanner(System.in);
    static final List<ArrayDeque<Integer>> TOWERS =
        List.of(new ArrayDeque<>(List.of(3, 2, 1)), new ArrayDeque<>(), new ArrayDeque<>());

    static void show() {
        for (int i = 0; i < 3; i++) {
            System.out.print("\n" + "ABC".charAt(i) + ":");
            for (int disk : TOWERS.get(i)) System.out.print(" " + disk);
        }
        System.out.print("\n\n");
    }

    static ArrayDeque<Integer> ask(String prompt) {
        while (true) {
            System.out.print(prompt);
            int choice = List.of("A", "B", "C", "QUIT").indexOf(KEYS.nextLine().toUpperCase());
            if (choice == 3) System.exit(0);
            if (choice >= 0) return TOWERS.get(choice);
        }
    }

    public static void main(String[] args) {
        for (show(); TOWERS.get(2).size() < 3; show()) {
            var from = ask("Move disk from tower? ");
            var to = ask("Move disk to tower? ");
            if (!from.isEmpty() && (to.isEmpty() || to.getLast() > from.getLast())) to.add(from.removeLast());
        }
        System.out.println("*** Victory! ***");
    }
}
