// The dashboard's two panels that do something: trying a text, and downloading the results.

import { request, send } from "../api.js";
import { bar, form, h, put } from "../dom.js";
import { number, percent } from "../format.js";
import { className, colourOf, on, state } from "../state.js";

const SHOWN_CLASSES = 5;

const restsOn = (labels) => `The model rests on ${number(labels)} label${labels === 1 ? "" : "s"}.`;

export function tryPanel() {
  const result = h("div.odds", { role: "status" });
  const basis = h("p.note");
  const text = h("textarea", {
    rows: 3, required: true, maxlength: 100000, dir: "auto", "aria-label": "A text to classify", placeholder: "Type or paste any text",
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      text.form.requestSubmit();
    },
  });

  async function classify() {
    put(result);
    basis.textContent = "";
    const { predictions: [{ probabilities }], labels } = await send("POST", "classify", { texts: [text.value] });
    const likeliest = Object.entries(probabilities).sort((a, b) => b[1] - a[1]).slice(0, SHOWN_CLASSES);
    put(result, likeliest.map(([name, chance]) => [className(name), bar(chance, colourOf(name)), h("span", percent(chance))]));
    basis.textContent = restsOn(labels);
  }

  return h("section.panel.half", { "aria-label": "Try the model" }, h("h2", "Try the model"),
    form("form.stack", classify, text, h("div.row", h("button.primary", "Classify")), result, basis));
}

const EXPORTS = [
  ["predictions", "Predictions", "Every review, with a person's label or the model's"],
  ["labels", "Labels", "Each review that a person has labelled"],
  ["model", "Model", "For altext predict, and for Python"],
  ["rejects", "Rejects", "Records that could not be used, and why"],
];

export function downloadsPanel(signal) {
  const format = h("select", { "aria-label": "Format" }, ["csv", "xlsx", "tsv", "jsonl", "parquet"].map((name) => h("option", name)));
  const progress = h("p.note", { role: "status" });
  let busy = false;

  async function download({ submitter }) {
    busy = true;
    progress.textContent = "Preparing the file…";
    let outcome = "";
    try {
      const response = await request("GET", `exports/${submitter.value}?format=${format.value}`, undefined, { signal: null });
      const [, name] = /filename="(.+)"/.exec(response.headers.get("Content-Disposition"));
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      const labels = response.headers.get("Altext-Model-Labels");
      if (labels !== null) outcome = restsOn(Number(labels));
    } finally {
      busy = false;
      progress.textContent = outcome;
    }
  }

  on("project", signal, () => {
    const { step, done, total } = state.project.exporting ?? {};
    if (busy && step) progress.textContent = total ? `${step}: ${number(done)} of ${number(total)}` : `${step}…`;
  });
  return h("section.panel.half", { "aria-label": "Downloads" },
    h("div.row.spread", h("h2", "Downloads"), format),
    form("form", download,
      h("ul.lines", EXPORTS.map(([value, title, words]) => h("li", h("div", h("strong", title), h("p.note", words)),
        h("span.row.end", h("button", { value, "aria-label": `Download ${value}` }, "Download"))))),
      progress));
}
