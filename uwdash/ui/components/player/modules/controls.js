// Buttons, keys and the pointer.

import { element, setText } from "./dom.js";
import { KINDS, outline, trackStyle } from "./kinds.js";
import { SPEEDS } from "./state.js";
import { aboutMark, number } from "./words.js";

const KEYS = {
  " ": "play",
  ArrowLeft: "previousFrame",
  ArrowRight: "nextFrame",
  p: "previousError",
  n: "nextError",
  s: "selectNext",
  f: "follow",
  h: "hideBoxes",
  Escape: "clear",
  "-": "slower",
  "+": "faster",
  "=": "faster",
};
const TYPING = "input:not([type=checkbox], [type=range]), select, textarea";
const PRESSABLE = "button, summary, a, input:not([type=range])";
const ELSEWHERE = "input, select, textarea, button, a, [role=dialog], [role=listbox]";

/** Returns what removes the keys again. */
export function connect(player) {
  const actions = actionsOf(player);
  const stop = new AbortController();
  connectFields(player, actions);
  connectLegend(player);
  player.panes.forEach((_, pane) => connectPointer(player, pane));
  connectKeys(player, actions, stop.signal);
  return () => stop.abort();
}

function selectionOf({ animal, track, kind }, pane) {
  if (animal && kind !== "ignored") return { role: "animal", id: animal };
  return track ? { role: "track", id: track, pane } : undefined;
}

function actionsOf(player) {
  const { state, data, root } = player;
  const step = (way) => (event) => player.seek(player.clock.frame + way * (event.shiftKey ? Math.ceil(data.rate) : 1));
  const pace = (way) => () => player.change({ speed: SPEEDS[SPEEDS.indexOf(state.speed) + way] ?? state.speed });
  return {
    play: () => player.playOrPause(),
    previousFrame: step(-1),
    nextFrame: step(1),
    previousError: () => player.stepToError(true),
    nextError: () => player.stepToError(false),
    slower: pace(-1),
    faster: pace(1),
    follow: () => player.change({ follow: !state.follow && Boolean(state.selection) }),
    clear: () => player.select(undefined),
    toStart: () => player.seek(player.stories.find((story) => story.length)[0].first),
    fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
    savePicture: () => savePicture(player),
    hideBoxes: () => Object.assign(player, { bare: true }).draw(),
    selectNext: () => selectNext(player),
  };
}

/** From left to right, through the boxes of the first run. */
function selectNext(player) {
  const { selection, hidden } = player.state;
  const marks = player.panes[0].windows.at(player.clock.frame)?.marks ?? [];
  const choices = marks
    .filter(({ kind }) => !hidden.has(kind) && !["truth", "switch", "ignored"].includes(kind))
    .sort((a, b) => a.box[0] - b.box[0])
    .map((mark) => selectionOf(mark, 0));
  const now = choices.findIndex(({ role, id }) => role === selection?.role && id === selection.id);
  player.select(choices[(now + 1) % choices.length]);
}

function savePicture({ panes, data, clock }) {
  const { width, height } = panes[0].canvas;
  const sheet = element("canvas", { width: width * panes.length, height });
  panes.forEach(({ canvas }, pane) => sheet.getContext("2d").drawImage(canvas, pane * width, 0));
  element("a", { href: sheet.toDataURL(), download: `${data.name}-frame-${clock.frame}.png` }).click();
}

function connectFields(player, actions) {
  const { root, state, data } = player;
  const named = (name) => player.part(`[name="${name}"]`);
  const [frame, speed, labels, play, follow, flag] = ["frame", "speed", "labels", "play", "follow", "flag"].map(named);
  const slider = player.part('[type="range"]');
  for (const button of root.querySelectorAll("button")) button.onclick = actions[button.name];
  // After a click, Space should play, and not press the same control again.
  root.onclick = ({ detail, target }) => detail && !target.closest(TYPING) && root.focus({ preventScroll: true });
  named("previousError").disabled = named("nextError").disabled = !data.runs.some((run) => run.scored);
  named("fullScreen").hidden = !document.fullscreenEnabled;
  setText(player.part(".total"), `of ${number(data.frames)}`);
  frame.max = slider.max = data.frames;
  frame.onfocus = () => player.clock.playing && player.playOrPause();
  frame.onchange = () => {
    player.seek(frame.valueAsNumber || state.frame);
    frame.value = state.frame;
  };
  frame.onkeyup = ({ key }) => key === "Enter" && root.focus({ preventScroll: true });
  slider.oninput = () => player.seek(slider.valueAsNumber);
  speed.replaceChildren(...SPEEDS.map((value) => element("option", { value }, `${value}×`)));
  speed.onchange = () => player.change({ speed: Number(speed.value) });
  labels.onchange = () => player.change({ labels: labels.value });
  flag.disabled = !data.canFlag;
  flag.onchange = () => player.sendFlag({ pane: state.selection.pane, track: state.selection.id, flagged: flag.checked });

  let before;
  player.onchange = () => {
    if (!frame.matches(":focus")) frame.value = state.frame;
    slider.value = state.frame;
    const story = player.stories.find((own) => own.length);
    const flagged = Boolean(player.flags[state.selection?.pane]?.includes(state.selection.id));
    const now = JSON.stringify([player.clock.playing, state.speed, state.labels, state.follow, state.selection, !story, flagged]);
    if (now === before) return;
    before = now;
    root.classList.toggle("playing", player.clock.playing);
    play.ariaLabel = player.clock.playing ? "Pause" : "Play";
    [speed.value, labels.value, follow.ariaPressed] = [state.speed, state.labels, state.follow];
    follow.parentElement.hidden = !state.selection;
    named("toStart").disabled = !story;
    flag.checked = flagged;
    flag.parentElement.hidden = !(flagged || story?.some(({ kind }) => kind === "false positive"));
  };
  player.onchange();
}

function connectLegend(player) {
  const { hidden } = player.state;
  const scored = player.data.runs.some((run) => run.scored);
  const kinds = scored ? ["truth", "match", "false positive", "miss", "switch", "track", "ignored"] : ["track"];
  if (!scored && player.data.hasTruth) kinds.push("ignored");
  const entries = kinds.map((kind) => {
    const style = scored || kind !== "track" ? KINDS[kind] : trackStyle("1");
    const sample = element("canvas", { width: 80, height: 52 });
    sample.getContext("2d").scale(2, 2);
    outline(sample.getContext("2d"), style, kind === "switch" ? [15, 10, 25, 16] : [7, 5, 32, 20]);
    const box = element("input", { type: "checkbox", checked: !hidden.has(kind) });
    box.onchange = () => {
      hidden[box.checked ? "delete" : "add"](kind);
      player.draw();
    };
    return element("label", {}, box, sample, element("span", {}, style.name));
  });
  player.part(".legend").replaceChildren(...entries);
}

function connectPointer(player, pane) {
  const [own, tip] = [player.panes[pane], player.part(".tip")];
  const markUnder = ({ offsetX, offsetY }) => own.markAt(offsetX, offsetY);
  own.canvas.onclick = (event) => player.select(selectionOf(markUnder(event) ?? {}, pane));
  own.canvas.onpointerleave = () => (tip.hidden = true);
  own.canvas.onpointermove = (event) => {
    const mark = markUnder(event);
    own.canvas.style.cursor = mark ? "pointer" : "";
    tip.hidden = !mark || player.clock.playing;
    if (tip.hidden) return;
    tip.replaceChildren(...aboutMark(mark));
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  };
}

/** The keys work anywhere on the page, except where they already mean something. */
function connectKeys(player, actions, signal) {
  const keyOf = ({ key }) => (key?.length === 1 ? key.toLowerCase() : key);
  function press(event) {
    const [target, key] = [event.composedPath()[0], keyOf(event)];
    const taken = player.root.contains(target) ? (key === " " ? `${TYPING}, ${PRESSABLE}` : TYPING) : ELSEWHERE;
    if (!KEYS[key] || event.ctrlKey || event.metaKey || event.altKey || target.closest?.(taken)) return;
    event.preventDefault();
    player.part(".tip").hidden = true;
    actions[KEYS[key]](event);
  }
  const reveal = () => player.bare && Object.assign(player, { bare: false }).draw();
  document.addEventListener("keydown", press, { signal });
  document.addEventListener("keyup", reveal, { signal });
  window.addEventListener("blur", reveal, { signal });
}
