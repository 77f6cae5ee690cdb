// What the user has chosen, to and from the values of a link.

import { KINDS } from "./kinds.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];
const LABELS = ["species", "ids", "none"];
const SELECTIONS = { animal: { role: "animal" }, track: { role: "track", pane: 0 }, other_track: { role: "track", pane: 1 } };

const isId = (text) => /^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);

/** The state, and in `unknown` the values that mean nothing. */
export function fromLink(values) {
  const hidden = values.hide.split(",").filter(Boolean);
  const valid = {
    speed: SPEEDS.includes(Number(values.speed)),
    labels: LABELS.includes(values.labels),
    follow: ["true", "false"].includes(values.follow),
    hide: hidden.every((kind) => Object.hasOwn(KINDS, kind)),
    ...Object.fromEntries(Object.keys(SELECTIONS).map((key) => [key, !values[key] || isId(values[key])])),
  };
  const chosen = Object.keys(SELECTIONS).find((key) => values[key] && valid[key]);
  return {
    frame: Number(values.frame),
    selection: chosen && { ...SELECTIONS[chosen], id: values[chosen] },
    follow: values.follow === "true",
    hidden: new Set(valid.hide ? hidden : []),
    labels: valid.labels ? values.labels : LABELS[0],
    speed: valid.speed ? Number(values.speed) : 1,
    unknown: Object.keys(valid).filter((key) => !valid[key]).map((key) => `${key} = ${values[key]}`),
  };
}

export function toLink({ frame, selection, follow, hidden, labels, speed }) {
  const ids = Object.entries(SELECTIONS).map(([key, { role, pane }]) => [
    key,
    selection?.role === role && selection.pane === pane ? selection.id : "",
  ]);
  return { frame, ...Object.fromEntries(ids), follow, hide: [...hidden].join(","), labels, speed };
}
