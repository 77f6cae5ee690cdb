// Asking the server, and keeping the windows of frames that are near.

const WINDOW = 120;
const WINDOWS_KEPT = 12;
const RETRY_MILLISECONDS = 3000;

export async function ask(url, values) {
  const answer = await fetch(`${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams(values)}`);
  if (answer.ok) return answer.json();
  throw new Error(await answer.json().then(({ detail }) => detail, () => answer.statusText));
}

export function askRun(run, what, values) {
  return ask(`${run.url}/${what}?${run.query}`, values);
}

export class Windows {
  #held = new Map();

  /** `load(first, last)` gives something for each of those frames. `done(error)` follows it. */
  constructor(load, frames, done) {
    Object.assign(this, { load, frames, done });
  }

  at(frame) {
    return this.#held.get(Math.floor((frame - 1) / WINDOW))?.[(frame - 1) % WINDOW];
  }

  /** Fetch the first window that is missing around this frame. Scrubbing thus queues nothing. */
  async approach(frame, framesAhead) {
    const here = Math.floor((frame - 1) / WINDOW);
    const ahead = Array.from({ length: Math.ceil(framesAhead / WINDOW) }, (_, n) => here + 1 + n);
    const wanted = [here, ...ahead.slice(0, WINDOWS_KEPT - 3), here - 1];
    const index = wanted.find((n) => n >= 0 && n * WINDOW < this.frames && !this.#held.has(n));
    if (index === undefined || this.busy) return;
    this.busy = true;
    try {
      this.#held.set(index, await this.load(index * WINDOW + 1, Math.min((index + 1) * WINDOW, this.frames)));
    } catch (error) {
      this.done(error);
      await new Promise((wake) => setTimeout(wake, RETRY_MILLISECONDS));
    }
    const spare = [...this.#held.keys()].find((n) => !wanted.includes(n));
    if (this.#held.size > WINDOWS_KEPT) this.#held.delete(spare);
    this.busy = false;
    this.done();
  }
}

/** For each frame, whether it is `scored` and its `marks`: one for each box that can be drawn. */
export async function loadMarks(run, first, last) {
  const { events, tracks, truth, scored } = await askRun(run, "boxes", { first, last });
  const frames = Array.from({ length: last - first + 1 }, () => ({ scored: false, marks: [] }));
  for (const frame of scored) frames[frame - first].scored = true;
  const corners = (side, row) => ["x1", "y1", "x2", "y2"].map((corner) => events[`${side}_${corner}`][row]);
  events.frame.forEach((frame, row) => {
    const { marks } = frames[frame - first];
    const mark = {
      kind: events.kind[row],
      animal: events.animal[row],
      track: events.track[row],
      animalName: events.animal_name[row] ?? events.animal[row],
      trackName: events.track_name[row] ?? events.track[row],
      species: events.species[row],
      named: events.named[row],
      cause: events.cause[row],
      iou: events.iou[row],
      confidence: events.confidence[row],
      previous: events.previous[row],
      box: corners(events.kind[row] === "miss" ? "truth" : "track", row),
    };
    marks.push(mark);
    if (mark.kind === "match") marks.push({ ...mark, kind: "truth", box: corners("truth", row) });
  });
  for (const { frame, id, name, ...rest } of tracks) {
    frames[frame - first].marks.push({ ...rest, kind: "track", track: id, trackName: name ?? id });
  }
  for (const { frame, id, name, species, box } of truth) {
    frames[frame - first].marks.push({ kind: "ignored", animal: id, animalName: name ?? id, species, box });
  }
  return frames;
}
