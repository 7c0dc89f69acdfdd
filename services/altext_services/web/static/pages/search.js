import { get } from "../api.js";
import { empty, h, isTyping, onKeys } from "../dom.js";
import { itemList } from "../items.js";

const PAUSE_MILLISECONDS = 200;

/** What to mark in the hits. The index matches words by their stems, and this comes near to that. */
const stemsOf = (search) =>
  (search.replace(/(^|\s)-("[^"]*"?|\S+)/g, " ").match(/[\p{L}\p{N}]+/gu) ?? [])
    .map((word) => word.replace(/(?<=.{4})(ing|ed|es|s|e|y)$/i, ""));

export function searchPage(signal, parameters) {
  const list = itemList(signal);
  let timer;
  const box = h("input", {
    type: "search", maxlength: 500, "aria-label": "Search all reviews", value: parameters.get("q"),
    placeholder: 'refund "never again" -thanks',
    oninput: () => (clearTimeout(timer), (timer = setTimeout(search, PAUSE_MILLISECONDS))),
    onkeydown: (event) => event.key === "Enter" && search().then(list.focus),
  });
  const unlabelled = h("input", { type: "checkbox", onchange: search });

  async function search() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const q = box.value.trim();
    history.replaceState(null, "", q ? `#/search?${new URLSearchParams({ q })}` : "#/search");
    const nothing = q
      ? empty("No review matches", h("p", "Every word must occur in full. Try fewer words, or others."))
      : empty("Nothing to show", h("p", unlabelled.checked ? "Every review has a label." : "The project has no reviews yet."));
    await list.show((before) => get("search", { q, before, unlabelled: unlabelled.checked }), { stems: stemsOf(q), nothing });
  }

  onKeys(signal, (event) => event.key === "/" && !isTyping(event) && (box.select(), true));
  search();
  queueMicrotask(() => box.focus());
  return h("div.narrow",
    h("h1", "Search"),
    h("p.lead", "Find reviews by their words and label them: the quick way to start off a rare class."),
    h("div.row.filters", box, h("label.check", unlabelled, "Unlabelled only")),
    list.element);
}
