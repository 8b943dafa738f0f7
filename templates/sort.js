// Optional: makes each heading of a sortable table a button. Unknown values always sort last.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    const numeric = heading.classList.contains("number");
    const key = (row) => {
      const text = row.cells[column].textContent.trim();
      return numeric ? parseFloat(text.replace("−", "-").replace(/[,<>±]/g, "")) : text;
    };
    const unknown = (value) => value === "" || Number.isNaN(value);
    button.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const rising = before ? before === "descending" : !numeric;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
      const rows = [...table.tBodies[0].rows].map((row) => [key(row), row]);
      rows.sort(([a], [b]) => unknown(a) - unknown(b) || (rising ? 1 : -1) *
        (numeric ? a - b : a.localeCompare(b, undefined, { numeric: true })));
      table.tBodies[0].append(...rows.map(([, row]) => row));
    });
  });
}
