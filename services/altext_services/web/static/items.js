// A list of reviews, each of which can be labelled, alone or with others.

import { dialog, empty, h, isTyping, onKeys, put, reviewText } from "./dom.js";
import { ago, counted, percent } from "./format.js";
import { save, unsaved } from "./outbox.js";
import { classFor, picker } from "./picker.js";
import { className, colourOf, on, state } from "./state.js";

const MOST_BUTTONS = 6;
const LONG_TEXT = 420;
const LEAD = 120;
// The browser sends no more than 64 kB on behalf of a tab that is closing.
const PARCEL = 50;

function classButtons(choose, current) {
  const { classes } = state.project;
  if (classes.length <= MOST_BUTTONS) {
    return classes.map((name) => h("button.chip",
      { "--colour": colourOf(name), "aria-pressed": String(name === current), onclick: () => choose(name) },
      className(name)));
  }
  const open = () => dialog("Choose a class", (close) => {
    const classes = picker((name) => (close(), choose(name)));
    return h("div.stack", { onkeydown: (event) => classes.handleKey(event) && event.preventDefault() },
      classes.element, h("div.row.end", h("button", { onclick: close }, "Cancel")));
  });
  return h("button.chip", { onclick: open }, current ? [className(current), " Change…"] : "Choose a class…");
}

/** A long text, from a little before the first word that was searched for. */
function excerpt(text, stems) {
  const first = stems.length ? text.search(new RegExp(`(?<![a-z])(?:${stems.join("|")})`, "iu")) : 0;
  const start = first > LEAD ? first - LEAD + text.slice(first - LEAD, first).indexOf(" ") + 1 : 0;
  const part = text.slice(start).replace(/(\s*<br\s*\/?>\s*|\n)+/gi, " ");
  return `${start ? "… " : ""}${part.slice(0, LONG_TEXT)}${part.length > LONG_TEXT ? "…" : ""}`;
}

class Row {
  constructor(item, stems, onSelect) {
    this.item = item;
    this.box = h("input", { type: "checkbox", "aria-label": "Select this review", onchange: onSelect });
    this.footer = h("div.row.verdict");
    const body = h("div.body");
    const whole = () => put(body, reviewText(item.text, stems));
    if (item.text.length <= LONG_TEXT) whole();
    else {
      const expand = () => (whole(), this.element.focus());
      put(body, reviewText(excerpt(item.text, stems), stems), h("button.link", { onclick: expand }, "Show all"));
    }
    this.element = h("li.item", { tabindex: -1 }, this.box, h("div.stack", body, this.footer));
    this.show();
  }

  show() {
    const { id, label, votes, guess, time } = this.item;
    const mine = new Map(Object.entries(votes)).get(state.name);
    const others = Object.entries(votes).filter(([name]) => name !== state.name);
    const sending = unsaved().some((word) => word.id === id);
    const hadFocus = this.footer.contains(document.activeElement);
    const notes = [
      guess && `The model says ${guess.label} (${percent(guess.probability)})`,
      ...others.map(([name, said]) => `${name}: ${said ?? "skipped"}`),
      mine === null && "You skipped it",
      others.length > 0 && mine && label !== mine && `${label} stands`,
      sending ? "Not saved yet" : this.isSaved ? "Saved" : time && ago(time),
    ];
    put(this.footer,
      classButtons((name) => this.label(name), mine ?? label),
      mine !== undefined && h("button.link", { onclick: () => save([{ id, retract: true }]) }, "Remove mine"),
      h("span.notes", notes.map((note) => note && h("bdi", note))));
    if (hadFocus) this.element.focus();
  }

  label(name) {
    save([{ id: this.item.id, label: name }]);
  }
}

/** `show(load)` fills it, where `load(before)` gives a page. */
export function itemList(signal) {
  const list = h("ul.items");
  const foot = h("div.foot");
  const all = h("input", { type: "checkbox", onchange: () => select(all.checked) });
  const actions = h("div.row");
  const tools = h("div.tools", { hidden: true }, h("label.check", all, "Select all"), actions);
  let rows = [];
  let turn = 0;

  function select(checked) {
    rows.forEach((row) => (row.box.checked = checked));
    showSelection();
  }

  function showSelection() {
    const chosen = rows.filter((row) => row.box.checked);
    all.checked = chosen.length > 0 && chosen.length === rows.length;
    function labelAll(label) {
      const labels = chosen.map((row) => ({ id: row.item.id, label }));
      while (labels.length) save(labels.splice(0, PARCEL));
      select(false);
      all.focus();
    }
    put(actions, chosen.length
      ? [h("strong", `Label ${counted(chosen.length, "review")} as`), classButtons(labelAll)]
      : h("span.note.keys", h("kbd", "J"), h("kbd", "K"), "move", h("kbd", "X"), "select", h("kbd", "1"), h("kbd", "2"), "… label"));
  }

  async function show(load, { stems = [], nothing }, before = null) {
    const mine = ++turn;
    list.setAttribute("aria-busy", "true");
    const page = await load(before).catch((error) => ({ error, items: [] }));
    if (mine !== turn) return;
    const known = new Set(before === null ? [] : rows.map((row) => row.item.id));
    const added = page.items.filter(({ id }) => !known.has(id)).map((item) => new Row(item, stems, showSelection));
    if (before === null) (rows = []), put(list);
    rows.push(...added);
    list.append(...added.map((row) => row.element));
    list.removeAttribute("aria-busy");
    if (before !== null) added[0]?.element.focus();
    const button = (words, from) => h("button", { onclick: () => show(load, { stems, nothing }, from) }, words);
    if (page.error) put(foot, empty("This list could not be loaded", h("p", page.error.message), button("Try again", before)));
    else if (page.next != null) put(foot, button(rows.length ? "Show more" : "Search further back", page.next));
    else put(foot, !rows.length && nothing);
    tools.hidden = !rows.length;
    showSelection();
  }

  const showRows = (ids) => rows.forEach((row) => ids.has(row.item.id) && row.show());
  on("outbox", signal, () => showRows(new Set(unsaved().map(({ id }) => id))));
  on("saved", signal, ({ saved }) => {
    for (const standing of saved) {
      const row = rows.find(({ item }) => item.id === standing.id);
      if (row) Object.assign(row.item, standing), (row.isSaved = true), row.show();
    }
  });
  on("scheme", signal, () => (rows.forEach((row) => row.show()), showSelection()));
  onKeys(signal, (event) => {
    if (isTyping(event)) return false;
    const at = rows.findIndex((row) => row.element.contains(document.activeElement));
    const step = { j: 1, k: -1 }[event.key];
    if (step) rows[Math.max(0, at + step)]?.element.focus();
    else if (at >= 0 && event.key === "x") rows[at].box.click();
    else if (at >= 0 && classFor(event)) rows[at].label(classFor(event)), rows[at + 1]?.element.focus();
    else return false;
    return true;
  });

  const waiting = (words) => (put(list), (rows = []), (tools.hidden = true), put(foot, h("p.note", words)));
  return { element: h("div.list", tools, list, foot), show, waiting, focus: () => rows[0]?.element.focus() };
}
