// The dashboard's two charts, drawn to the width that they have.

import { svg } from "./dom.js";
import { number, percent } from "./format.js";

const MARGIN = { top: 16, right: 10, bottom: 24, left: 44 };

function frame(width, height, title, [left, right], ticks, tickWords) {
  const [bottom, top] = [ticks[0], ticks.at(-1)];
  const x = (value) => MARGIN.left + ((value - left) / (right - left || 1)) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => MARGIN.top + ((top - value) / (top - bottom)) * (height - MARGIN.top - MARGIN.bottom);
  const chart = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    ticks.map((tick) => [
      svg("line", { class: "rule", x1: x(left), x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, tickWords(tick)),
    ]));
  const ends = (first, last) => chart.append(
    svg("text", { x: MARGIN.left, y: height - 5 }, first),
    svg("text", { x: width - MARGIN.right, y: height - 5, "text-anchor": "end" }, last));
  return { chart, x, y, ends };
}

export function accuracyChart(width, { curve, drifts, queries }) {
  const lowest = Math.min(0.5, ...curve.map((point) => point.low));
  const ticks = lowest < 0.5 ? [0, 0.25, 0.5, 0.75, 1] : [0.5, 0.6, 0.7, 0.8, 0.9, 1];
  const { chart, x, y, ends } = frame(width, 230, "Accuracy as queries are answered", [0, queries], ticks, (tick) => percent(tick));
  const along = (points, key) => points.map((point) => `${x(point.query)},${y(point[key])}`).join(" ");
  // The estimate starts again at each drift, and so does its line.
  for (const points of Map.groupBy(curve, (point) => point.era).values()) {
    const last = points.at(-1);
    chart.append(
      svg("polygon", { class: "band", points: `${along(points, "high")} ${along(points.toReversed(), "low")}` }),
      svg("polyline", { class: "line", points: along(points, "accuracy") }),
      svg("circle", { class: "dot", cx: x(last.query), cy: y(last.accuracy), r: 3.5 }));
  }
  for (const query of drifts) {
    chart.append(svg("g", { class: "drift" }, svg("title", {}, `Drift at query ${number(query)}`),
      svg("line", { x1: x(query), x2: x(query), y1: y(1), y2: y(ticks[0]) }),
      svg("text", { x: x(query), y: y(1) - 5, "text-anchor": "middle" }, "drift")));
  }
  ends("0", `${number(queries)} queries`);
  return chart;
}

export function rateChart(width, title, rates, minutes) {
  const most = Math.max(2, ...rates);
  const unit = 10 ** Math.floor(Math.log10(most));
  const top = [2, 4, 6, 8, 10].map((step) => step * unit).find((round) => round >= most);
  const short = (tick) => tick.toLocaleString("en", { notation: "compact" });
  const { chart, x, y, ends } = frame(width, 116, title, [0, rates.length], [0, top / 2, top], short);
  chart.append(...rates.map((rate, n) => svg("rect",
    { class: "column", x: x(n), width: Math.max(1, x(1) - x(0) - 1.5), y: y(rate), height: y(0) - y(rate), rx: 1 },
    svg("title", {}, `${number(rate)} a minute`))));
  ends(`${minutes} minutes ago`, "now");
  return chart;
}
