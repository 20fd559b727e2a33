"use strict";
// The page is whole without this script, which filters it, folds its long lists and copies its commands.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKC").toLowerCase();
const number = (count) => count.toLocaleString("en");

const search = byId("by-skill");
const onlyNew = byId("only-new");
const signals = all("[name=signal]");
const observations = all(".skill .row[data-signals]");
const lists = all("[data-limit]").map((element) => ({
  element,
  limit: Number(element.dataset.limit),
  more: element.nextElementSibling,
  items: [...element.children].map((item) => ({ item, skill: folded(item.dataset.skill) })),
  matching: [],
}));
const skills = lists.at(-1);

const listsIn = (element) => lists.filter((list) => element?.contains(list.element));
const countIn = (element) => listsIn(element).reduce((sum, list) => sum + list.matching.length, 0);

// Filters. They are kept in the address, so a reload or a link has them too.

function chosen() {
  const signal = signals.find((radio) => radio.checked).value;
  return { skill: search.value.trim(), signal, new: onlyNew.checked ? "1" : "" };
}

function choose(query) {
  search.value = query.get("skill") ?? "";
  (signals.find((radio) => radio.value === query.get("signal")) ?? signals[0]).checked = true;
  onlyNew.checked = query.has("new") && !onlyNew.closest("[hidden]");
}

function remember(hash = "") {
  const query = String(new URLSearchParams(Object.entries(chosen()).filter(([, value]) => value)));
  try {
    history.replaceState(null, "", location.href.split(/[?#]/)[0] + (query && `?${query}`) + hash);
  } catch {} // A sandboxed frame has no address of its own, and filters all the same.
}

// A skill's whole name finds that skill alone. Other text finds the names that hold it, and * is any text.
function nameTest(text) {
  const isNamed = (skill) => skill === text || skill.endsWith(`/${text}`);
  return skills.items.some(({ skill }) => isNamed(skill)) ? isNamed : (skill) => holds(skill, text);
}

function holds(skill, text) {
  let at = 0;
  return text.split("*").every((part) => {
    const found = skill.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
}

function update() {
  const filter = chosen();
  const text = folded(filter.skill);
  const isWanted = nameTest(text);
  const hasSignal = (item) => item.dataset.signals.includes(filter.signal);
  let fresh = 0;
  for (const list of lists) {
    const oldAndNew = list.items.filter(({ item, skill }) => isWanted(skill) && hasSignal(item));
    const news = oldAndNew.filter(({ item }) => "new" in item.dataset);
    if (list !== skills) fresh += news.length;
    list.matching = filter.new ? news : oldAndNew;
    draw(list);
  }
  for (const row of observations) row.hidden = !hasSignal(row);

  const isFiltered = Object.values(filter).some(Boolean);
  for (const panel of all(".panel")) {
    const empty = panel.querySelector(".empty");
    empty.dataset.unfiltered ??= empty.textContent;
    empty.textContent = isFiltered ? "Nothing matches the filter." : empty.dataset.unfiltered;
    empty.hidden = countIn(panel) > 0;
    for (const axis of all(".axis", panel)) axis.hidden = !empty.hidden;
  }
  for (const total of all("[data-total]")) {
    const count = countIn(byId(total.dataset.total));
    total.firstElementChild.textContent = number(count);
    if (total.dataset.total === "skills") total.lastChild.textContent = count === 1 ? " skill" : " skills";
    if (count) total.href = `#${total.dataset.total}`;
    else total.removeAttribute("href");
  }
  byId("new-count").textContent = number(fresh);
  const passedOver = skills.items.filter(({ skill }) => !isWanted(skill) && holds(skill, text)).length;
  const wider = passedOver ? `; ${filter.skill}* finds ${number(passedOver)} more` : "";
  const found = `${number(skills.matching.length)} of ${number(skills.items.length)} skills${wider}`;
  byId("matches").textContent = isFiltered ? found : "";
}

function draw(list) {
  const shown = new Set(list.matching.slice(0, list.limit));
  for (const entry of list.items) entry.item.hidden = !shown.has(entry);
  list.more.hidden = list.matching.length <= list.limit;
  list.more.textContent = `Show all ${number(list.matching.length)}`;
  const group = list.element.closest(".kind, .group");
  if (group) {
    group.hidden = !list.matching.length;
    for (const count of all(".count", group)) count.textContent = number(list.matching.length);
  }
}

// Links. One to a skill opens its card, and a total opens all that it counts.

function unfold(list) {
  list.limit = Infinity;
  draw(list);
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target) return;
  const isCard = target.matches(".skill");
  if (isCard && !skills.matching.some(({ item }) => item === target)) {
    choose(new URLSearchParams());
    remember(hash);
    update();
  }
  for (const list of isCard && target.hidden ? [skills] : listsIn(target)) unfold(list);
  for (const details of isCard ? [target] : all(".kind", target)) details.open = true;
  target.scrollIntoView();
  (isCard ? target.firstElementChild : target).focus({ preventScroll: true });
}

// Commands

let statusTimer;

async function copy(command) {
  getSelection().selectAllChildren(command);
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(command.textContent);
  } catch {
    isCopied = document.execCommand("copy"); // A page that is served over plain HTTP has no clipboard API.
  }
  const rest = /\bTEXT\b/.test(command.textContent) ? " Put your own words in place of TEXT." : "";
  byId("status").textContent = (isCopied ? "Copied." : "Selected: copy it with Ctrl+C or ⌘C.") + rest;
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => (byId("status").textContent = ""), 4000);
}

for (const command of all(".command")) {
  command.setAttribute("role", "button");
  command.title = "Copy";
}
for (const list of lists) {
  list.more.addEventListener("click", () => {
    const first = list.matching[list.limit].item;
    unfold(list);
    first.querySelector("summary, a, .command")?.focus();
  });
}
document.addEventListener("input", () => {
  remember();
  update();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link) setTimeout(reveal, 0, link.hash); // after the browser's own jump, which moves the focus
  if (event.target.matches(".command")) copy(event.target);
});
document.addEventListener("keydown", (event) => {
  const isControl = event.ctrlKey || event.metaKey;
  if (event.key === "/" && event.target !== search && !isControl) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.target.matches(".command") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    copy(event.target);
  } else if (event.target.matches(".command") && isControl && event.key === "c") {
    getSelection().selectAllChildren(event.target);
  }
});

function followAddress() {
  choose(new URLSearchParams(location.search));
  update();
  reveal(location.hash);
}

window.addEventListener("popstate", followAddress);
byId("filters").hidden = false;
followAddress();
