// Ties the clock, the panes and the selection together.

import { following, wholeImage } from "./camera.js";
import { BlankClock, VideoClock } from "./clocks.js";
import { clamp, setText } from "./dom.js";
import { ERRORS } from "./kinds.js";
import { loadFonts } from "./labels.js";
import { Pane } from "./pane.js";
import { ask, askRun, Windows } from "./server.js";
import { toLink } from "./state.js";
import { drawTimeline } from "./timeline.js";
import { aboutErrors, aboutSelection, clockTime } from "./words.js";

const SECONDS_AHEAD = 4;
const HINT = "Click a box to select its track (T) or animal (A).";

export class Player {
  /** Whether the boxes are hidden for a moment. */
  bare = false;
  stories = [];
  /** For each run, the ids of its tracks that are flagged as real animals. */
  flags = [];
  #shown;
  #camera;
  #found = [];
  #steps = Promise.resolve();
  #sizes = new ResizeObserver((changes) => {
    for (const { target, contentRect } of changes) this.panes.find(({ canvas }) => canvas === target).fit(contentRect);
    this.draw();
  });

  constructor(root, data, state) {
    Object.assign(this, { root, data, state });
    const loaded = (error) => (error ? this.say(`The boxes cannot be loaded. ${error.message}`) : this.draw());
    const family = getComputedStyle(root).fontFamily;
    this.panes = data.runs.map((run) => new Pane(run, data, family, loaded));
    this.times = data.times && new Windows((first, last) => ask(data.times, { first, last }), data.frames, () => this.draw());
    this.part(".panes").replaceChildren(...this.panes.map((pane) => pane.element));
    root.classList.toggle("pair", this.panes.length > 1);
    root.style.setProperty("--shape", data.size[0] / data.size[1]);
    this.#startClock(Boolean(data.video));
    this.panes.forEach(({ canvas }) => this.#sizes.observe(canvas));
    this.select(state.selection);
    loadFonts(family).then(() => this.draw());
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  close() {
    this.closed = true;
    this.clock.close();
    this.#sizes.disconnect();
  }

  say(...parts) {
    if (!this.closed) this.part(".message").replaceChildren(...parts);
  }

  seek(frame, found = []) {
    this.#found = found;
    this.say(...aboutErrors(found, this.panes.length > 1 ? this.data.runs : undefined));
    this.clock.seek(clamp(Math.round(frame), 1, this.data.frames));
    this.draw();
  }

  playOrPause() {
    if (this.clock.playing) return this.seek(this.clock.frame);
    if (this.clock.frame === this.data.frames) this.seek(1);
    this.#found = [];
    this.say();
    this.clock.play();
    this.draw();
  }

  change(values) {
    Object.assign(this.state, values);
    this.clock.speed = this.state.speed;
    this.draw();
  }

  /** An animal in every pane, a track in its own, or nothing. */
  async select(selection) {
    this.#found = [];
    this.#tell([], selection ? [] : [HINT]);
    this.change({ selection, follow: this.state.follow && Boolean(selection) });
    if (!selection) return;
    const stories = await this.#askEach("story", {}, selection);
    if (this.closed || this.state.selection !== selection || !stories) return;
    this.#tell(stories, aboutSelection(selection, stories, this.data.runs));
    this.draw();
  }

  /** Go to the next frame on which an error begins. Quick presses take their turns. */
  stepToError(backwards) {
    this.#steps = this.#steps.then(async () => {
      const { selection, hidden } = this.state;
      const kinds = ERRORS.filter((kind) => !hidden.has(kind));
      const answers = await this.#askEach("errors", { frame: this.clock.frame, backwards, kinds }, selection);
      if (this.closed || !answers) return;
      const errors = answers.flatMap((own, pane) => own.map((error) => ({ ...error, pane })));
      const frame = Math[backwards ? "max" : "min"](...errors.map(({ first }) => first));
      if (errors.length) return this.seek(frame, errors.filter(({ first }) => first === frame));
      const whose = selection ? ` for this ${selection.role}. Clear the selection to see the others` : "";
      this.say(`No error begins ${backwards ? "earlier" : "later"}${whose}.`);
    });
  }

  draw() {
    if (this.closed) return;
    const { clock, state, data } = this;
    state.frame = clock.frame;
    window.uwdashView = toLink(state);
    const ahead = SECONDS_AHEAD * data.rate * (clock.playing ? state.speed : 1);
    for (const { windows } of this.panes) windows.approach(clock.frame, ahead);
    if (this.times) this.times.approach(clock.frame, ahead);
    if (this.#shown) this.#drawPanes();
    this.#showPosition();
    this.onchange?.();
  }

  #startClock(withVideo) {
    const show = (frame, picture) => {
      if (picture && !this.#shown?.picture) this.root.style.setProperty("--shape", picture.displayWidth / picture.displayHeight);
      this.#shown = { frame, picture };
      this.draw();
    };
    const fail = () => {
      this.clock.close();
      this.#shown = undefined;
      this.#startClock(false);
      this.say("This browser cannot play the video, or it is no longer there. The boxes are drawn on a blank frame.");
    };
    this.clock = new (withVideo ? VideoClock : BlankClock)(this.data, this.state.frame, show, fail);
    this.clock.speed = this.state.speed;
    if (withVideo) this.root.append(this.clock.video);
  }

  #chosenIn(pane) {
    const { selection } = this.state;
    if (selection) return (mark) => mark[selection.role] === selection.id && (selection.pane ?? pane) === pane;
    const found = this.#found.filter((error) => error.pane === pane);
    return (mark) => found.some(({ animal, track }) => (animal ? mark.animal === animal : mark.track === track));
  }

  #drawPanes() {
    const { selection, follow, hidden, labels } = this.state;
    const own = selection?.pane ?? 0;
    const boxAt = (frame) => this.panes[own].windows.at(frame)?.marks.findLast(this.#chosenIn(own))?.box;
    // While the animal is out of view, the camera stays where it was last seen.
    this.#camera = follow ? (following(this.#shown.frame, boxAt, this.data.size) ?? this.#camera) : undefined;
    const camera = this.#camera ?? wholeImage(this.data.size);
    const scene = { ...this.#shown, camera, hidden, labels, bare: this.bare, playing: this.clock.playing, trail: Boolean(selection) };
    if (!this.panes.every(({ canvas, size }) => size[0] && canvas.width && canvas.height)) return;
    this.panes.forEach((pane, index) => pane.drawPicture(scene, this.panes[index - 1]));
    this.panes.forEach((pane, index) => pane.drawBoxes(scene, this.#chosenIn(index)));
  }

  #showPosition() {
    const { frame } = this.clock;
    const seconds = this.times ? this.times.at(frame) : (frame - 1) / this.data.rate;
    if (seconds !== undefined) setText(this.part("time"), clockTime(seconds));
    this.part(".playhead").style.left = `${(100 * (frame - 0.5)) / this.data.frames}%`;
  }

  #tell(stories, words) {
    this.stories = stories;
    this.part(".story").replaceChildren(...words);
    drawTimeline(this.root, this.data, this.state.selection, stories);
  }

  /** Each run's answer, or nothing after a failure. A track is known to its own run alone. */
  async #askEach(what, values, selection) {
    const about = selection && { role: selection.role, id: selection.id };
    const asking = this.data.runs.map((run, pane) => ((selection?.pane ?? pane) === pane ? askRun(run, what, { ...values, ...about }) : []));
    return Promise.all(asking).catch((error) => this.say(`The server did not answer. ${error.message}`));
  }
}
