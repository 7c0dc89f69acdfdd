import { get } from "../api.js";
import { empty, h } from "../dom.js";
import { itemList } from "../items.js";
import { state } from "../state.js";

const TABS = new Map([
  ["mine", { title: "Mine", lead: "Your labels, newest first. Choose another class to correct one.", nothing: "You have given no such label yet." }],
  ["skipped", { title: "Skipped", lead: "The reviews that you skipped. They can still be labelled.", nothing: "You have skipped nothing." }],
  ["everyone", { title: "Everyone's", lead: "All labels, newest first. Your choice counts as one more vote.", nothing: "There is no such label yet." }],
  ["doubted", {
    title: "Doubted",
    lead: "Labels that the model disagrees with, most doubted first. Correct one, or choose it again to confirm it.",
    nothing: "The model doubts no label that is still to be checked.",
  }],
]);

export function reviewPage(signal, parameters) {
  const tab = TABS.has(parameters.get("of")) ? parameters.get("of") : "mine";
  const list = itemList(signal);
  const filter = h("select", { "aria-label": "Class", onchange: load },
    h("option", { value: "" }, "All classes"), state.project.classes.map((name) => h("option", { value: name }, name)));

  function load() {
    const annotator = tab !== "everyone" && state.name;
    const page = (before) => tab === "doubted"
      ? get("labels/doubted")
      : get("labels", { before, annotator, label: filter.value, skipped: tab === "skipped" });
    list.show(page, { nothing: empty("Nothing to review", h("p", TABS.get(tab).nothing)) });
  }

  if (tab === "doubted") list.waiting("Asking the model…");
  load();
  return h("div.narrow",
    h("h1", "Review"),
    h("p.lead", TABS.get(tab).lead),
    h("div.row.spread.filters",
      h("nav.tabs", { "aria-label": "Which labels" }, [...TABS].map(([key, { title }]) =>
        h("a", { href: `#/review?of=${key}`, "aria-current": key === tab && "page" }, title))),
      ["mine", "everyone"].includes(tab) && filter),
    list.element);
}
