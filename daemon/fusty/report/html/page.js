// The page can be read without this script. It makes each project's filters work, and opens what a link leads to.

/** A project's findings, and the form that hides those that do not match. */
class FilteredList {
  constructor(form) {
    this.form = form;
    this.card = form.closest(".findings");
    this.isFiltered = false;
    this.groups = [...this.card.querySelectorAll(".group")].map((element) => ({
      element,
      rows: [...element.querySelectorAll(".finding")],
    }));
    this.total = this.groups.reduce((sum, group) => sum + group.rows.length, 0);
    form.addEventListener("input", () => {
      this.apply();
      this.showFirstRows();
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    form.querySelector("button").addEventListener("click", () => {
      this.clear();
      form.elements.words.focus(); // the button has just been hidden
    });
  }

  clear() {
    this.form.reset();
    this.apply();
  }

  /** Make the rows agree with the form. */
  apply() {
    const { level, check, words } = this.form.elements;
    const wanted = { level: level.value, check: check.value, words: words.value.toLowerCase().match(/\S+/g) ?? [] };
    const wasFiltered = this.isFiltered;
    this.isFiltered = Boolean(wanted.level || wanted.check || wanted.words.length);
    if (!this.isFiltered && !wasFiltered) return;

    const shown = this.groups.reduce((sum, group) => sum + this.applyTo(group, wanted), 0);
    this.card.querySelector("output").value = countText(shown, this.total);
    this.card.querySelector(".no-match").hidden = shown > 0;
    this.form.querySelector("button").hidden = !this.isFiltered;
  }

  /** Hide a group's rows that do not match, and return how many are left. */
  applyTo({ element, rows }, wanted) {
    const { level, check } = element.dataset;
    const isWanted = ["", level].includes(wanted.level) && ["", check].includes(wanted.check);
    let shown = 0;
    for (const row of rows) {
      const text = `${check} ${row.textContent}`.toLowerCase();
      const matches = isWanted && wanted.words.every((word) => text.includes(word));
      row.toggleAttribute("hidden", !matches);
      if (matches) shown += 1;
    }
    element.hidden = shown === 0;
    if (element.matches("details")) {
      element.open = this.isFiltered || "startsOpen" in element.dataset;
      element.querySelector(".count").textContent = countText(shown, rows.length);
    }
    return shown;
  }

  showFirstRows() {
    if (this.card.getBoundingClientRect().top < 0) this.card.scrollIntoView();
  }
}

function countText(shown, total) {
  const all = `${total.toLocaleString("en")} findings`;
  return shown === total ? all : `${shown.toLocaleString("en")} of ${all}`;
}

const lists = [...document.querySelectorAll(".filters")].map((form) => new FilteredList(form));

/** Put all of a group's findings in view, whatever the filters were. */
function reveal(group) {
  lists.find((list) => list.card.contains(group))?.clear();
  if (group.matches("details")) group.open = true;
}

document.querySelector("#attention")?.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) reveal(document.querySelector(link.hash));
});

// On Back, a browser puts the forms' old values back and sends no input event. It does so after these two, hence the wait.
for (const name of ["pageshow", "popstate"]) {
  addEventListener(name, () => setTimeout(() => lists.forEach((list) => list.apply())));
}

// An address may name a group, as it does after a reload.
const linkedGroup = document.getElementById(location.hash.slice(1));
if (linkedGroup?.matches("details")) linkedGroup.open = true;
