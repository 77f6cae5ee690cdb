// Lanes of errors along the video, and of the selection's story.

import { element, svgElement } from "./dom.js";
import { ERRORS, KINDS } from "./kinds.js";
import { number } from "./words.js";

const LANES = { "false positive": "False positives", miss: "Misses", switch: "Switches", track: "Tracks in view" };
const SIDES = ["left", "right"];
const MATCH = "#009e73";
const NEUTRAL = "#8a949c";
const LOWEST_BAR = 0.2;

export function drawTimeline(root, { frames, runs }, selection, stories) {
  const side = (pane) => (runs.length > 1 ? `, ${SIDES[pane]}` : "");
  const lanes = [];
  for (const kind of Object.keys(LANES)) {
    // Both runs share a scale, so that their lanes can be compared.
    const most = Math.max(1, ...runs.flatMap(({ timeline }) => timeline.counts[kind] ?? []));
    runs.forEach(({ timeline }, pane) => {
      if (!timeline.counts[kind]) return;
      const total = number(timeline.counts[kind].reduce((sum, count) => sum + count));
      lanes.push({ kind, total, name: LANES[kind] + side(pane), shapes: bars(timeline, kind, most), apart: side(pane) && !pane });
    });
  }
  stories.forEach((story, pane) => {
    if (!story.length) return;
    const name = `${selection.role === "animal" ? "Animal" : "Track"} ${story[0][`${selection.role}_name`]}`;
    lanes.push({ name: name + side(pane), shapes: stretches(story, frames), apart: !stories.slice(0, pane).flat().length });
  });
  const names = lanes.map(({ name, kind, total, apart }) =>
    element("span", { className: apart ? "apart" : "", title: name }, name, ERRORS.includes(kind) ? element("b", {}, ` ${total}`) : ""),
  );
  const view = { viewBox: `0 0 ${frames} 1`, preserveAspectRatio: "none", "shape-rendering": "crispEdges" };
  root.querySelector(".names").replaceChildren(...names);
  root.querySelector(".lanes").replaceChildren(...lanes.map(({ shapes, apart }) => svgElement("svg", { ...view, class: apart ? "apart" : "" }, ...shapes)));
}

function block(start, width, height) {
  return `M${start},1h${width}v${-height}h${-width}z`;
}

/** Any error at all gets a bar that can be seen. */
function bars({ width, counts, scored }, kind, most) {
  const height = (count) => LOWEST_BAR + ((1 - LOWEST_BAR) * count) / most;
  const errors = counts[kind].map((count, bin) => (count ? block(bin * width, width, height(count)) : ""));
  const unscored = (scored ?? []).map((count, bin) => (count ? "" : block(bin * width, width, 1)));
  const colour = KINDS[kind].lane ?? NEUTRAL;
  const edge = { stroke: colour, "stroke-width": 0.6, "vector-effect": "non-scaling-stroke" };
  return [
    svgElement("path", { d: unscored.join(""), class: "unscored" }),
    svgElement("path", { d: errors.join(""), fill: colour, ...edge }),
  ];
}

/** Matches are low, and errors stand above them. */
function stretches(story, frames) {
  return ["track", "match", ...ERRORS].map((kind) => {
    const [colour, height] = ERRORS.includes(kind) ? [KINDS[kind].lane, 1] : [kind === "match" ? MATCH : NEUTRAL, 0.5];
    const own = story.filter((stretch) => stretch.kind === kind);
    const blocks = own.map(({ first, last }) => block(first - 1, Math.max(last - first + 1, frames / 500), height));
    return svgElement("path", { d: blocks.join(""), fill: colour });
  });
}
