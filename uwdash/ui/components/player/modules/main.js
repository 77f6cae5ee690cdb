// The player's life on the page. Its state outlasts reruns, a change of run, and other pages.

import { connect } from "./controls.js";
import { Player } from "./player.js";
import { fromLink } from "./state.js";

let mounted;
let kept;

export function mount(root, { flags, ...data }, sendFlag) {
  const contents = JSON.stringify(data);
  if (mounted?.root !== root || mounted.contents !== contents) {
    unmount(mounted?.root);
    const player = start(root, data);
    mounted = { root, contents, player, disconnect: connect(player) };
  }
  Object.assign(mounted.player, { flags, sendFlag }).draw();
}

function start(root, data) {
  const runs = data.runs.map(({ id }) => id);
  if (kept?.ticket !== data.start.ticket) kept = { ticket: data.start.ticket, state: fromLink(data.start.values), runs };
  const { state } = kept;
  // A track belongs to its run, and stays selected only while that run is shown.
  if (state.selection?.role === "track") {
    const pane = runs.indexOf(kept.runs[state.selection.pane]);
    state.selection = pane < 0 ? undefined : { ...state.selection, pane };
  }
  kept.runs = runs;
  const player = new Player(root, data, state);
  if (state.unknown.length) player.say(`The player has no use for part of the link: ${state.unknown.join(", ")}.`);
  else player.say();
  return player;
}

export function unmount(root) {
  if (!mounted || mounted.root !== root) return;
  mounted.disconnect();
  mounted.player.close();
  mounted = undefined;
  delete window.uwdashView;
}
