for (const filters of document.querySelectorAll(".filters")) {
  const value = (name) => filters.querySelector(`[name=${name}]`).value.toLowerCase();
  filters.addEventListener("input", () => {
    const items = [...filters.parentElement.querySelectorAll("li")];
    for (const item of items) {
      item.hidden = !(
        ["level", "check"].every((name) => ["", item.dataset[name]].includes(value(name))) &&
        item.textContent.toLowerCase().includes(value("words"))
      );
    }
    filters.querySelector("output").value = `${items.filter((item) => !item.hidden).length} shown`;
  });
}
