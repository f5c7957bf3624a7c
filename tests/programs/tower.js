// A correct game. node's readline echoes each typed line itself.
const readline = require("readline/promises");
const terminal = readline.createInterface({ input: process.stdin, output: process.stdout });
const towers = { A: [3, 2, 1], B: [], C: [] };

function show() {
  console.log(`\n${Object.entries(towers).map(([name, disks]) => [`${name}:`, ...disks].join(" ")).join("\n")}\n`);
}

async function ask(prompt) {
  for (;;) {
    const answer = (await terminal.question(prompt)).toUpperCase();
    if (answer === "QUIT") process.exit(0);
    if (Object.hasOwn(towers, answer)) return towers[answer];
  }
}

(async () => {
  for (show(); towers.C.length < 3; show()) {
    const [from, to] = [await ask("Move disk from tower? "), await ask("Move disk to tower? ")];
    if (from.length && !(to.at(-1) <= from.at(-1))) to.push(from.pop());
  }
  console.log("*** Victory! ***");
  terminal.close();
})();
