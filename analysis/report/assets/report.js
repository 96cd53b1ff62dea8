// Sorts, filters and pages the tables. The report is complete without it.
"use strict";
document.documentElement.classList.add("scripted");

function element(tag, className) {
  return Object.assign(document.createElement(tag), { className });
}

// Rows are kept as markup, one to a line, and only those on show become elements: that keeps large tables quick.
function rowsIn(markup) {
  return markup.split("\n").filter((line) => line.startsWith("<tr>")).map((html) => ({ html }));
}

function textOf(html) {
  const entities = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
  return html.replace(/<span title="([^"]*)">[^<]*|<[^>]*>/g, "$1 ").replace(/&\w+;/g, (name) => entities[name] ?? name);
}

// Numbers come before text, and empty cells last, whichever way a column is sorted.
function sorted(rows, column, direction) {
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => {
    const cell = row.html.split("</td>")[column];
    const number = /^(?:<tr>)?<td[^>]* data-v="([^"]*)"/.exec(cell);
    const key = number ? Number(number[1]) : textOf(cell).trim();
    return { row, key, kind: number ? 0 : key ? 1 : 2 };
  });
  keyed.sort((a, b) => a.kind - b.kind || direction * (a.kind === 0 ? a.key - b.key : collator.compare(a.key, b.key)));
  return keyed.map((entry) => entry.row);
}

function searchText(row) {
  row.text ??= textOf(row.html).toLowerCase();
  return row.text;
}

// On a phone a row becomes a block in which each figure bears its column's title.
function addTitles(table) {
  const headings = table.tHead.rows[0].cells;
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.title = headings[cell.cellIndex].textContent;
  }
}

function enhance(table) {
  const body = table.tBodies[0];
  const filter = Object.assign(element("input", "filter"), { type: "search", placeholder: "Filter rows" });
  const more = element("button", "show-more");
  let limit = body.rows.length;
  let rows = rowsIn(body.innerHTML + (table.nextElementSibling?.textContent ?? ""));

  function showCount(count) {
    more.textContent = `Show more (${(count - limit).toLocaleString("en")} hidden)`;
    more.hidden = count <= limit;
    addTitles(table);
  }

  function update() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = rows.filter((row) => words.every((word) => searchText(row).includes(word)));
    body.innerHTML = matching.slice(0, limit).map((row) => row.html).join("");
    showCount(matching.length);
  }

  function sortBy(heading) {
    const order = heading.getAttribute("aria-sort");
    const descending = order ? order === "ascending" : heading.classList.contains("n");
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    rows = sorted(rows, heading.cellIndex, descending ? -1 : 1);
    update();
  }

  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.addEventListener("click", () => sortBy(heading));
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
  }
  filter.setAttribute("aria-label", filter.placeholder);
  filter.addEventListener("input", update);
  more.addEventListener("click", () => {
    limit += 500;
    update();
  });
  if (rows.length > 5) {
    table.parentElement.before(filter);
  }
  table.parentElement.after(more);
  table.classList.toggle("wide", table.tHead.querySelectorAll("th:not(.x)").length > 3);
  showCount(rows.length);
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll("table:not(.ordered)").forEach(enhance));
