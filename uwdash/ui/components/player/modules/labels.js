// Labels on boxes. In a crowd they lose their species, and the less important go altogether.

import { clamp } from "./dom.js";
import { UNLABELLED } from "./words.js";

const HEIGHT = 15;
const LONGEST = 28;
const MOST_LABELS = 200;
const widths = new Map();

const fontsOf = (family) => [`600 11px ${family}`, `italic 11px ${family}`];

/** A canvas does not wait for its fonts, so what was measured before they came is wrong. */
export async function loadFonts(family) {
  await Promise.allSettled(fontsOf(family).map((font) => document.fonts.load(font)));
  widths.clear();
}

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
export function drawLabels(pen, all, withSpecies, [width, height], family) {
  const [upright, italic] = fontsOf(family);
  const [items, taken] = [all.slice(0, MOST_LABELS), []];
  const hidesBox = ([x, y, w], own) =>
    items.some(({ box }) => box !== own && x < box[2] && box[0] < x + w && y < box[3] && box[1] < y + HEIGHT);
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
    const place = sizes
      .flatMap((w) => rows.map((y) => [Math.round(clamp(box[0] - 1, 0, width - w)), Math.round(y), w]))
      .find((spot) => isFree(spot) && (chosen || spot[2] === idWidth || !hidesBox(spot, box)));
    if (place) taken.push([...place, { id, idWidth, name, colour: style.colour }]);
  }
  // Changing the font is slow, so each is set once.
  pen.fillStyle = "#000a";
  for (const [x, y, w] of taken) pen.fillRect(x, y, w, HEIGHT);
  for (const font of [upright, italic]) {
    pen.font = font;
    for (const [x, y, w, { id, idWidth, name, colour }] of taken) {
      pen.fillStyle = colour;
      if (font === upright) pen.fillText(id, x + 3, y + HEIGHT / 2 + 0.5);
      else if (w > idWidth) pen.fillText(name, x + idWidth, y + HEIGHT / 2 + 0.5);
    }
  }
}
