const byId = (id) => document.getElementById(id);
const table = byId("students");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const findingsOf = (row) => byId(row.dataset.findings);
const collator = new Intl.Collator(undefined, { numeric: true });

// The view is kept in the browser's history, so that Back and a reload bring it back.
const view = { name: "", show: "", column: null, sign: 1, ...history.state };

function withoutAccents(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function filter(changes) {
  Object.assign(view, changes);
  history.replaceState(view, "");
  byId("name").value = view.name;
  byId("show").value = view.show;
  view.show = byId("show").value;

  const name = withoutAccents(view.name.trim());
  for (const row of rows) {
    const isInSet = !view.show || row.dataset.tags.split(" ").includes(view.show);
    row.hidden = !isInSet || !withoutAccents(row.cells[0].textContent).includes(name);
    findingsOf(row).hidden = row.hidden;
  }
  byId("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

// Empty cells go last, whichever way the column is sorted.
function compareCells(one, other) {
  if (!one.textContent || !other.textContent) return !one.textContent - !other.textContent;
  if ("order" in one.dataset) return view.sign * (one.dataset.order - other.dataset.order);
  return view.sign * collator.compare(one.textContent, other.textContent);
}

function sort(column, sign) {
  history.replaceState(Object.assign(view, { column, sign }), "");
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const sorted = [...rows].sort((one, other) => compareCells(one.cells[column], other.cells[column]));
  byId("findings").append(...sorted.map(findingsOf));
  table.tBodies[0].append(...sorted);
}

function reveal(target) {
  if (target.closest("[hidden]")) filter({ name: "", show: "" });
  // A row at the top would lie under the table's headings.
  target.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
}

function printAlone(student) {
  student.classList.add("chosen");
  document.body.classList.add("printing-one");
  const undo = () => {
    student.classList.remove("chosen");
    document.body.classList.remove("printing-one");
  };
  addEventListener("afterprint", undo, { once: true });
  print();
}

function handleClick({ target }) {
  const heading = target.closest("#students thead th");
  const bar = target.closest("[data-show]");
  const link = target.closest("a[href^='#']");
  if (heading) {
    sort(heading.cellIndex, view.column === heading.cellIndex ? -view.sign : 1);
  } else if (bar) {
    filter({ name: "", show: bar.dataset.show });
    reveal(byId("class"));
  } else if (link) {
    // After the browser has followed it.
    setTimeout(() => reveal(byId(link.hash.slice(1))));
  } else if (target.matches(".print")) {
    printAlone(target.closest(".student"));
  }
}

// Scrolls a student's code to its first marked line, once the student comes into view.
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    const mark = target.querySelector(".listing mark");
    if (mark) mark.parentElement.scrollTop = mark.offsetTop - mark.parentElement.clientHeight / 2;
  }
});

rows.forEach((row) => watcher.observe(findingsOf(row)));
document.addEventListener("click", handleClick);
addEventListener("hashchange", () => history.replaceState(view, ""));
for (const id of ["name", "show"]) {
  byId(id).addEventListener("input", () => filter({ name: byId("name").value, show: byId("show").value }));
}
filter({});
if (headings[view.column]) sort(view.column, view.sign);
