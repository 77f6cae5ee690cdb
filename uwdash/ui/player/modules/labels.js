// Labels on boxes. Where they would cover each other, the less important lose their species, or go.

import { clamp } from "./dom.js";
import { UNLABELLED } from "./words.js";

const HEIGHT = 15;
const LONGEST = 28;
const widths = new Map();
document.fonts.addEventListener("loadingdone", () => widths.clear());

function shortened(text) {
  return text.length > LONGEST ? `${text.slice(0, LONGEST - 1)}…` : text;
}

/** T is a track and A an animal of the truth. */
function idOf({ kind, trackName, animalName, previous }) {
  if (kind === "switch") return `T${shortened(previous)} → T${shortened(trackName)}`;
  return trackName && kind !== "truth" ? `T${shortened(trackName)}` : `A${shortened(animalName)}`;
}

function widthOf(pen, font, text) {
  if (!widths.has(font + text)) {
    pen.font = font;
    widths.set(font + text, pen.measureText(text).width);
  }
  return widths.get(font + text);
}

/** `items` hold a `mark`, its `box` on the canvas and its `style`, the most important first. */
export function drawLabels(pen, items, withSpecies, [width, height], family) {
  const [upright, italic] = [`600 11px ${family}`, `italic 11px ${family}`];
  const taken = [];
  const isFree = ([x, y, w]) => !taken.some(([a, b, c]) => x < a + c && a < x + w && Math.abs(y - b) < HEIGHT);
  pen.textBaseline = "middle";
  for (const { mark, box, style, chosen, faded } of items) {
    const id = idOf(mark);
    const idWidth = widthOf(pen, upright, id) + 6;
    const name = withSpecies && !faded && mark.species !== UNLABELLED ? shortened(mark.species) : "";
    const sizes = name ? [idWidth + widthOf(pen, italic, name) + 3, idWidth] : [idWidth];
    const gap = chosen ? 9 : 2;
    const outside = [box[1] - HEIGHT - gap, box[3] + gap].filter((y) => y >= 0 && y <= height - HEIGHT);
    const rows = outside.length ? outside : [Math.max(box[1], 0)];
    const place = sizes.flatMap((w) => rows.map((y) => [clamp(box[0] - 1, 0, width - w), y, w])).find(isFree);
    if (!place) continue;
    taken.push(place);
    const [x, y, w] = place;
    pen.fillStyle = "#000a";
    pen.fillRect(x, y, w, HEIGHT);
    pen.fillStyle = style.colour;
    pen.font = upright;
    pen.fillText(id, x + 3, y + HEIGHT / 2 + 0.5);
    if (w > idWidth) {
      pen.font = italic;
      pen.fillText(name, x + idWidth, y + HEIGHT / 2 + 0.5);
    }
  }
}
