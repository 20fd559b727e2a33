"use strict";
// The page is whole without this script, which filters it and folds its long lists.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const folded = (text) => text.normalize("NFKC").toLowerCase();
const search = document.getElementById("by-skill");
const cards = all(".skill");
const observations = all(".skill .row[data-signals]");
const lists = all("[data-limit]").map((element) => ({
  element,
  limit: Number(element.dataset.limit),
  more: element.nextElementSibling,
  items: [...element.children].map((item) => ({ item, skill: folded(item.dataset.skill) })),
  matching: [],
}));

function update() {
  const wanted = folded(search.value.trim());
  const signal = document.querySelector("[name=signal]:checked").value;
  const hasSignal = (item) => item.dataset.signals.includes(signal);
  for (const list of lists) {
    list.matching = list.items.filter(({ item, skill }) => skill.includes(wanted) && hasSignal(item));
    const shown = new Set(list.matching.slice(0, list.limit));
    for (const entry of list.items) entry.item.hidden = !shown.has(entry);
    list.more.hidden = list.matching.length <= list.limit;
    list.more.textContent = `Show all ${list.matching.length.toLocaleString("en")}`;
    const kind = list.element.closest(".kind");
    if (kind) {
      kind.hidden = !list.matching.length;
      kind.querySelector(".count").textContent = list.matching.length.toLocaleString("en");
    }
  }
  for (const row of observations) row.hidden = !hasSignal(row);
  for (const panel of all(".panel")) {
    const any = lists.some((list) => panel.contains(list.element) && list.matching.length);
    const empty = panel.querySelector(".empty");
    empty.dataset.unfiltered ??= empty.textContent;
    empty.textContent = wanted || signal ? "Nothing matches the filter." : empty.dataset.unfiltered;
    empty.hidden = any;
    for (const axis of all(".axis", panel)) axis.hidden = !any;
  }
  const counts = [lists.at(-1).matching.length, cards.length].map((count) => count.toLocaleString("en"));
  document.getElementById("matches").textContent = wanted || signal ? `${counts.join(" of ")} skills` : "";
}

function unfold(list) {
  list.limit = Infinity;
  update();
}

function reveal(hash) {
  const card = cards.find((card) => `#${card.id}` === hash);
  if (!card) return;
  if (card.hidden) unfold(lists.at(-1));
  card.open = true;
  card.scrollIntoView();
  card.firstElementChild.focus({ preventScroll: true });
}

for (const list of lists) {
  list.more.addEventListener("click", () => {
    const first = list.matching[list.limit].item;
    unfold(list);
    first.querySelector("summary, a")?.focus();
  });
}
document.addEventListener("input", update);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.name");
  if (link) setTimeout(reveal, 0, link.hash); // after the browser's own jump, which moves the focus
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.select();
  }
});
window.addEventListener("hashchange", () => reveal(location.hash));

document.getElementById("filters").hidden = false;
update();
reveal(location.hash);
