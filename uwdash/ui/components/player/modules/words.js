// What the player says about boxes, errors and animals, as lists of text and elements.

import { element } from "./dom.js";
import { ERRORS, KINDS } from "./kinds.js";

export const UNLABELLED = "unlabelled";
const MOST_NAMED = 6;
const NUMBERS = new Intl.NumberFormat("en");

export const number = NUMBERS.format;
const species = (name) => (name === UNLABELLED ? name : element("i", {}, name));
const paragraph = (...parts) => element("p", {}, ...parts);
const bold = (text) => element("b", {}, text);

function counted(count, kind) {
  return `${number(count)} ${count === 1 ? kind : (KINDS[kind]?.plural ?? `${kind}s`)}`;
}

export function clockTime(seconds) {
  const [hours, rest] = [Math.floor(seconds / 3600), new Date(Math.round(seconds * 1000)).toISOString()];
  return `${hours ? `${hours}:` : ""}${rest.slice(14, 22)}`;
}

export function frameCounts({ scored, marks }) {
  const count = (kind) => counted(marks.filter((mark) => mark.kind === kind).length, kind);
  return (scored ? ["match", ...ERRORS] : ["track"]).map(count).join(" · ");
}

export function aboutMark(mark) {
  const facts = [
    mark.trackName && `track ${mark.trackName}`,
    mark.previous && `was track ${mark.previous}`,
    mark.animalName && `animal ${mark.animalName}`,
    mark.iou && `IoU ${mark.iou.toFixed(2)}`,
    mark.confidence && `confidence ${mark.confidence.toFixed(2)}`,
  ];
  return [
    paragraph(bold(mark.kind === "track" ? "Track" : KINDS[mark.kind].name), mark.cause ? `: ${mark.cause}` : ""),
    paragraph(species(mark.species), ...(mark.named ? [", named as ", species(mark.named)] : [])),
    paragraph(facts.filter(Boolean).join(" · ")),
  ];
}

/** The errors that begin on one frame. `runs` are given where there are two to tell apart. */
export function aboutErrors(errors, runs) {
  const lines = errors.slice(0, MOST_NAMED).map((error) => {
    const who = error.animal ? `animal ${error.animal_name}` : `track ${error.track_name}`;
    const length = error.kind === "switch" ? `now track ${error.track_name}` : counted(error.frames, "frame");
    const facts = [length, error.cause, runs?.[error.pane].label].filter(Boolean).join(", ");
    return paragraph(bold(`${KINDS[error.kind].name}: `), `${who}, `, species(error.species), `, ${facts}.`);
  });
  const more = errors.length - MOST_NAMED;
  return more > 0 ? [...lines, paragraph(`And ${number(more)} more.`)] : lines;
}

/** `stories` holds the selection's stretches in each run. */
export function aboutSelection({ role, id }, stories, runs) {
  const all = stories.flat();
  if (!all.length) return [paragraph(`There is no scored ${role} ${id} here.`)];
  const [first, last] = [all.reduce((n, s) => Math.min(n, s.first), Infinity), all.reduce((n, s) => Math.max(n, s.last), 0)];
  const title = `${role === "animal" ? "Animal" : "Track"} ${all[0][`${role}_name`]}`;
  const outcomes = stories.map((story, pane) => {
    const start = runs.length > 1 ? `${runs[pane].label}: ` : "";
    return story.length ? paragraph(start + outcome(story, role === "animal" ? "track" : "animal")) : "";
  });
  return [paragraph(bold(title), " · ", species(all[0].species)), paragraph(`Frames ${number(first)} to ${number(last)}.`), ...outcomes];
}

function outcome(story, partner) {
  const frames = (kind) => story.reduce((sum, stretch) => sum + (stretch.kind === kind ? stretch.frames : 0), 0);
  if (frames("track")) return `Seen in ${counted(frames("track"), "frame")}.`;
  const counts = ["match", ...ERRORS].filter(frames).map((kind) => counted(frames(kind), kind));
  const names = [...new Set(story.map((stretch) => stretch[`${partner}_name`]).filter(Boolean))];
  const listed = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? " and more" : "");
  const partners = names.length ? ` ${partner === "track" ? "Held by" : "On"} ${partner}${names.length > 1 ? "s" : ""} ${listed}.` : "";
  return `${counts.join(", ")}.${partners}`;
}
