const table = document.getElementById("students");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const [nameBox, showBox, shown] = ["name", "show", "shown"].map((id) => document.getElementById(id));

function filter() {
  const name = nameBox.value.trim().toLowerCase();
  for (const row of rows) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(name) || !row.matches("tr" + showBox.value);
    const findings = document.getElementById(row.dataset.findings);
    if (findings) findings.hidden = row.hidden;
  }
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const words = new Intl.Collator(undefined, { numeric: true });
  const compare = (one, other) =>
    "order" in one.dataset ? one.dataset.order - other.dataset.order : words.compare(one.textContent, other.textContent);
  const column = heading.cellIndex;
  table.tBodies[0].append(...[...rows].sort((one, other) => sign * compare(one.cells[column], other.cells[column])));
}

headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
[nameBox, showBox].forEach((box) => box.addEventListener("input", filter));
filter();
