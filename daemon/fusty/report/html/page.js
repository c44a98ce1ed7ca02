// Each list of findings has its own filters, which hide the rows that do not match.

function matches(row, { level, check, words }) {
  if (level && row.dataset.level !== level) return false;
  if (check && row.dataset.check !== check) return false;
  return row.textContent.toLowerCase().includes(words);
}

function applyFilters(filters) {
  const valueOf = (name) => filters.querySelector(`[name=${name}]`).value.toLowerCase();
  const wanted = { level: valueOf("level"), check: valueOf("check"), words: valueOf("words") };
  const rows = [...filters.parentElement.querySelectorAll("li")];
  for (const row of rows) {
    row.hidden = !matches(row, wanted);
  }
  const shown = rows.filter((row) => !row.hidden);
  filters.querySelector("output").value = `${shown.length} shown`;
}

for (const filters of document.querySelectorAll(".filters")) {
  filters.addEventListener("input", () => applyFilters(filters));
}
