const byId = (id) => document.getElementById(id);
const table = byId("students");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const findingsOf = (row) => byId(row.dataset.findings);
const collator = new Intl.Collator(undefined, { numeric: true });
const looseCollator = new Intl.Collator("en", { sensitivity: "base", ignorePunctuation: true });

// The view is kept in the browser's history, so that Back and a reload bring it back.
const view = { name: "", show: "", column: null, sign: 1, ...history.state };

// U+FFFF sorts after every letter, so all that starts with the word lies between these two bounds.
function startsLike(text, word) {
  return looseCollator.compare(text, word) >= 0 && looseCollator.compare(text, `${word}\uffff`) < 0;
}

// Each word may be anywhere in the name, whatever the accents, letter case and punctuation.
function fitsSearch(name, search) {
  const endings = name.split("").map((_, start) => name.slice(start));
  return search.split(/[\s,_]+/).every((word) => endings.some((ending) => startsLike(ending, word)));
}

function filter(changes) {
  Object.assign(view, changes);
  history.replaceState(view, "");
  byId("name").value = view.name;
  byId("show").value = view.show;
  view.show = byId("show").value;

  for (const row of rows) {
    const isInSet = !view.show || row.dataset.tags.split(" ").includes(view.show);
    row.hidden = !isInSet || !fitsSearch(row.cells[0].textContent, view.name);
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

// Scrolls the student's code to the line that a finding is about.
function showCode(finding) {
  if (!finding) return;
  const listing = finding.closest(".student").querySelectorAll(".listing pre")[finding.dataset.listing];
  const line = listing.children[finding.dataset.line - 1];
  if (line) listing.scrollTop = line.offsetTop - listing.clientHeight / 3;
}

function reveal(target) {
  if (target.closest("[hidden]")) filter({ name: "", show: "" });
  // A row at the top would lie under the table's headings.
  target.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
  showCode(target.closest("[data-line]"));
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
  } else {
    showCode(target.closest("[data-line]"));
  }
}

// Shows the code of a student's first finding, or of the chosen one, once the student comes into view.
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    showCode(target.querySelector("[data-line]:has(:target)") ?? target.querySelector("[data-line]"));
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
