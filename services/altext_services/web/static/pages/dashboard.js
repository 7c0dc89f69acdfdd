import { get } from "../api.js";
import { accuracyChart, rateChart } from "../charts.js";
import { bar, every, h, put } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { className, colourOf, state } from "../state.js";
import { downloadsPanel, tryPanel } from "./tools.js";

const note = (...words) => h("p.note", words);
const figure = (value, unit) => h("p.figure", value, unit && h("small", ` ${unit}`));
const table = (heads, rows) => h("div.scroll", { tabindex: 0 },
  h("table", h("thead", h("tr", heads.map((head) => h("th", head)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))))));

function accuracy({ accuracy: now }) {
  if (!now) return [figure("–"), note("Known once audits, which are reviews drawn at random, have been labelled.")];
  return [figure(percent(now.accuracy), `${percent(now.low)} to ${percent(now.high)}`), note(`95% interval, from ${counted(now.audits, "audit")}`)];
}

function spending({ budget, labels }) {
  const { texts, source } = state.project;
  if (!budget) {
    const rest = source ? "You decide when to stop." : "No learner has run yet.";
    return [figure(number(labels), `of ${number(texts)} reviews`), bar(labels / texts), note(rest)];
  }
  return [figure(number(budget.spent), `of ${number(budget.allowed)} allowed`), bar(budget.spent / budget.allowed),
    note(`${counted(labels, "review has", "reviews have")} a label`)];
}

function queue({ queue: { pending, short_of_votes: short, held, people, expired } }) {
  const parts = [
    held ? `${number(held)} held by ${counted(people, "person", "people")}` : "Nobody is labeling now",
    short && `${number(short)} for another vote`,
    expired && `${number(expired)} expired`,
  ];
  return [figure(number(pending + short), "waiting"), note(parts.filter(Boolean).join(", "))];
}

const lastMinute = (rates, seconds) => rates.slice(-60 / seconds).reduce((sum, rate) => sum + rate, 0) / (60 / seconds);

function pace({ throughput: { predictions, labels, seconds } }) {
  if (state.project.source) return [figure(number(lastMinute(labels, seconds)), "labels a minute"), note("Over the last minute")];
  return [figure(number(lastMinute(predictions, seconds)), "reviews a minute"),
    note(`${counted(Math.round(lastMinute(labels, seconds)), "label")} a minute, ${counted(state.project.reviews, "review")} in all`)];
}

function curve(data, width) {
  const drifts = data.drifts.length ? `${counted(data.drifts.length, "drift")} so far.` : "No drift so far.";
  if (!data.curve.length) return h("div.blank", note("The curve starts with the first audit. ", drifts));
  return [accuracyChart(width, data), note("Each audit was predicted before its label was known. The band is the 95% interval. ", drifts)];
}

function outlook({ outlook: { verdict, recent_labels: recent, changed }, model_trouble: trouble }) {
  const [title, advice] = {
    unknown: [trouble ? "Not known" : "Working it out…", trouble],
    early: ["Yes", "There are too few labels yet for the model to have settled."],
    helping: ["Yes", "The model is still learning from them."],
    settled: ["Only a little", "The predictions have settled. If a class is rare, search for more of it."],
  }[verdict];
  return [figure(title), advice && h("p", advice), changed !== null &&
    note(`The last ${counted(recent, "label")} changed ${percent(changed, 1)} of the predictions on a sample of reviews.`)];
}

function mix({ classes, labels }) {
  if (!classes.length) return note("There are no classes yet.");
  const share = (name, value, words) => h("span.share", bar(value, colourOf(name)), h("span", words));
  return table(["Class", "Labels", "Predictions"], classes.map(({ name, labels: own, predicted }) => [
    className(name), share(name, own / labels, number(own)), share(name, predicted, predicted === null ? "–" : percent(predicted)),
  ]));
}

function throughput({ throughput: { predictions, labels, seconds } }, width) {
  const minutes = (predictions.length * seconds) / 60;
  return [["Reviews predicted a minute", predictions], ["Labels given a minute", labels]]
    .map(([title, rates]) => h("div", h("h3", title), rateChart(width, title, rates, minutes)));
}

function signals({ classes }) {
  const worded = classes.filter(({ words }) => words.length);
  if (!worded.length) return note("Words appear here once the model can tell the classes apart.");
  return h("div.scroll.stack", { tabindex: 0 }, worded.map(({ name, words }) => h("div.stack.tight", className(name),
    h("div.row.words", words.map((q) => h("a", { href: `#/search?${new URLSearchParams({ q })}` }, q))))));
}

function team({ team: { annotators, compared, agreement, alpha } }) {
  if (!annotators.length) return note("Nobody has labelled anything yet.");
  const beyondChance = alpha === null ? "" : ` Krippendorff's alpha is ${alpha.toFixed(2)}.`;
  return [
    agreement === null
      ? note("Agreement is known once a review has labels from two people.")
      : [figure(percent(agreement), "agreement"), note(`On ${counted(compared, "review")} with several votes.${beyondChance}`)],
    table(["Name", "Labels", "Compared", "Accuracy"], annotators.map((each) =>
      [h("bdi", each.name), number(each.answers), number(each.compared), each.accuracy === null ? "–" : percent(each.accuracy)])),
  ];
}

const PANELS = [
  ["Accuracy", "tile", accuracy],
  ["Labels", "tile", spending],
  ["Queue", "tile", queue],
  ["Throughput", "tile", pace],
  ["Accuracy over time", "wide", curve],
  ["Do more labels help?", "slim", outlook],
  ["Class mix", "half", mix],
  ["Words that signal each class", "half", signals],
  ["The last ten minutes", "half", throughput],
  ["Annotators", "half", team],
];

/** Whoever has scrolled a panel, or has the keyboard in it, keeps their place. */
function replaceInPlace(body, fresh) {
  const stops = () => [...body.querySelectorAll(".scroll, a")];
  const focused = stops().indexOf(document.activeElement);
  const scrolled = body.querySelector(".scroll")?.scrollTop ?? 0;
  put(body, [...fresh.childNodes]).querySelector(".scroll")?.scrollTo(0, scrolled);
  stops()[focused]?.focus({ preventScroll: true });
}

export function dashboardPage(signal) {
  const bodies = PANELS.map(() => h("div.stack", h("p.note", "Loading…")));
  const problem = h("p.problem", { role: "alert" });
  let data;

  function show() {
    PANELS.forEach(([, , draw], n) => {
      const fresh = h("div.stack", draw(data, bodies[n].clientWidth));
      if (!fresh.isEqualNode(bodies[n])) replaceInPlace(bodies[n], fresh);
    });
  }

  every(1500, signal, async () => {
    try {
      data = await get("dashboard");
      problem.textContent = "";
      show();
    } catch (error) {
      problem.textContent = `The figures cannot be brought up to date. ${error.message}`;
    }
  });
  addEventListener("resize", () => data && show(), { signal });
  return h("div", h("h1", "Dashboard"), problem, h("div.board",
    PANELS.map(([title, size], n) => h(`section.panel.${size}`, { "aria-label": title }, h("h2", title), bodies[n])),
    tryPanel(), downloadsPanel(signal)));
}
