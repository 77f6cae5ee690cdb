// One run's picture and boxes, on one canvas, so that the two can never be a frame apart.

import { element, setText } from "./dom.js";
import { halo, KINDS, outline, trackStyle } from "./kinds.js";
import { drawLabels } from "./labels.js";
import { loadMarks, Windows } from "./server.js";
import { frameCounts } from "./words.js";

const TRAIL_FRAMES = 60;
const SWITCH_LINGERS = 15;
const FADED = 0.55;
const BLANK = "#10202b";
const ORDER = Object.keys(KINDS);

export class Pane {
  #items = [];

  constructor(run, data, family, loaded) {
    Object.assign(this, { run, data, family });
    this.windows = new Windows((first, last) => loadMarks(run, first, last), data.frames, loaded);
    this.canvas = element("canvas", { role: "img", ariaLabel: `Boxes of ${run.label}` });
    this.pen = this.canvas.getContext("2d", { alpha: false });
    this.counts = element("span", { className: "counts" });
    const caption = element("figcaption", {}, element("b", { title: run.label }, run.label), this.counts);
    this.element = element("figure", { className: "pane" }, caption, this.canvas);
    this.size = [0, 0];
  }

  fit({ width, height }) {
    this.size = [width, height];
    [this.canvas.width, this.canvas.height] = this.size.map((side) => Math.round(side * devicePixelRatio));
  }

  /** The smallest box under this point of the canvas, and of equals the last drawn. */
  markAt(x, y) {
    const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
    const under = this.#items.filter(({ box }) => x > box[0] - 4 && x < box[2] + 4 && y > box[1] - 4 && y < box[3] + 4);
    const onTop = under.filter(({ mark }) => mark.kind !== "truth");
    return (onTop.length ? onTop : under).reverse().sort((a, b) => area(a) - area(b))[0]?.mark;
  }

  /** Copying the picture from a `twin` pane that has it is far cheaper than converting it again. */
  drawPicture({ picture, camera }, twin) {
    const { pen, size, canvas } = this;
    pen.setTransform(canvas.width / size[0], 0, 0, canvas.height / size[1], 0, 0);
    const [left, top, right, bottom] = this.#placer(camera)([0, 0, ...this.data.size]);
    pen.fillStyle = BLANK;
    if (!picture) pen.fillRect(0, 0, ...size);
    else if (twin) pen.drawImage(twin.canvas, 0, 0, ...size);
    else pen.drawImage(picture, left, top, right - left, bottom - top);
  }

  /** `isChosen` tells the marks that stand out. */
  drawBoxes(scene, isChosen) {
    const { frame, camera } = scene;
    const [here, place] = [this.windows.at(frame), this.#placer(camera)];
    this.#items = [];
    if (!scene.bare) {
      this.data.zones.forEach((zone) => this.#drawZone(zone.map(place)));
      if (scene.trail) this.#drawTrail(frame, isChosen, place);
      this.#drawMarks(scene, here?.marks ?? [], isChosen, place);
    }
    this.#drawNote(this.#note(frame, here));
    setText(this.counts, here ? frameCounts(here) : "");
    this.canvas.dataset.frame = here ? frame : "";
  }

  /** From coordinates in the image to those on the canvas, which shows the `camera`'s part. */
  #placer(camera) {
    const [across, down] = [this.size[0] / camera.width, this.size[1] / camera.height];
    return (corners) => corners.map((at, n) => (n % 2 ? (at - camera.y) * down : (at - camera.x) * across));
  }

  #drawZone(points) {
    const path = (pen) => {
      points.forEach((point) => pen.lineTo(...point));
      pen.closePath();
    };
    outline(this.pen, { colour: "#b9c2c9", width: 1, path });
    this.pen.fillStyle = "#55606999";
    this.pen.fill("evenodd");
    const middle = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    this.#write("Excluded", middle(0), middle(1), "center");
  }

  #drawTrail(frame, isChosen, place) {
    const path = (pen) => {
      for (let past = frame - TRAIL_FRAMES; past <= frame; past++) {
        const box = this.windows.at(past)?.marks.findLast(isChosen)?.box;
        if (box) pen.lineTo(...place([(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]));
      }
    };
    this.pen.lineJoin = "round";
    outline(this.pen, { colour: "#fffb", width: 1.25, path });
    this.pen.lineJoin = "miter";
  }

  #drawMarks({ frame, playing, hidden, labels }, marks, isChosen, place) {
    const { pen, size } = this;
    const all = playing ? [...marks, ...this.#recentSwitches(frame, marks)] : marks;
    const anyChosen = all.some(isChosen);
    const items = all
      .filter((mark) => !hidden.has(mark.kind))
      .map((mark) => ({
        mark,
        box: place(mark.box),
        style: this.run.scored || mark.kind !== "track" ? KINDS[mark.kind] : trackStyle(mark.track),
        chosen: isChosen(mark),
        faded: anyChosen && !isChosen(mark),
      }))
      .filter(({ box }) => box[2] > 0 && box[3] > 0 && box[0] < size[0] && box[1] < size[1])
      .sort((a, b) => a.chosen - b.chosen || ORDER.indexOf(a.mark.kind) - ORDER.indexOf(b.mark.kind));
    for (const { mark, box, style, chosen, faded } of items) {
      pen.globalAlpha = faded ? FADED : 1;
      outline(pen, style, box);
      if (chosen && !["truth", "switch"].includes(mark.kind)) halo(pen, box);
    }
    pen.globalAlpha = 1;
    // An animal gets one label, from the most telling of its marks.
    const byAnimal = new Map(items.map((item) => [item.mark.animal ?? item, item]));
    const labelled = items.filter((item) => byAnimal.get(item.mark.animal ?? item) === item).reverse();
    if (labels !== "none") drawLabels(pen, labelled, labels === "species", size, this.family);
    this.#items = items;
  }

  /** A switch lasts one frame, which nobody could see in play. It stays on its animal a while. */
  #recentSwitches(frame, marks) {
    const before = Array.from({ length: SWITCH_LINGERS }, (_, n) => this.windows.at(frame - 1 - n)?.marks ?? []);
    return before.flatMap((past) => past.filter(({ kind }) => kind === "switch")).flatMap((mark) => {
      const now = marks.find(({ kind, animal, track }) => kind === "match" && animal === mark.animal && track === mark.track);
      return now ? [{ ...mark, box: now.box }] : [];
    });
  }

  #note(frame, here) {
    const { span, scored } = this.run;
    if (!here) return "Loading boxes…";
    if (span && (frame < span[0] || frame > span[1])) return "This frame was not tracked";
    return scored && !here.scored ? "This frame is not scored" : "";
  }

  #drawNote(note) {
    this.canvas.dataset.note = note;
    if (note) this.#write(note, 10, this.size[1] - 14, "left");
  }

  #write(text, x, y, textAlign) {
    Object.assign(this.pen, { font: `600 13px ${this.family}`, textAlign, textBaseline: "middle" });
    Object.assign(this.pen, { fillStyle: "#fff", strokeStyle: "#000b", lineWidth: 3 });
    this.pen.setLineDash([]);
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
    this.pen.textAlign = "left";
  }
}
