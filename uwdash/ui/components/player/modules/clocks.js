// Both clocks call `show(frame, picture)` for each frame that is to be seen. `frame` is the frame
// that the user is at, which a seek may still be fetching.

import { clamp, element } from "./dom.js";

export class VideoClock {
  #picture;
  #placed = false;

  constructor({ video, rate, frames }, frame, show, fail) {
    Object.assign(this, { rate, frames, frame, show });
    this.video = element("video", { muted: true, playsInline: true, preload: "auto", src: video });
    this.video.onloadedmetadata = () => this.#seekNow();
    this.video.onseeked = () => {
      if (this.#frameAt(this.video.currentTime - 0.5 / rate) !== this.frame && !this.playing) this.#seekNow();
    };
    this.video.onended = () => this.seek(frames);
    this.video.onerror = fail;
    this.#awaitFrame();
  }

  get playing() {
    return !this.video.paused;
  }

  set speed(speed) {
    this.video.defaultPlaybackRate = this.video.playbackRate = speed;
  }

  play() {
    this.#seekNow();
    // It is refused only when a pause comes first.
    this.video.play().catch(() => {});
  }

  /** Pause at this frame. Seeks that come faster than they are done collapse into the last. */
  seek(frame) {
    this.frame = frame;
    this.video.pause();
    if (!this.video.seeking) this.#seekNow();
  }

  close() {
    this.show = () => {};
    this.video.onerror = null;
    this.video.removeAttribute("src");
    this.video.load();
    this.video.remove();
    this.#picture?.close();
  }

  #seekNow() {
    if (!this.video.readyState) return;
    // The middle of a frame is safe from rounding, where its start may give the one before.
    this.video.currentTime = (this.frame - 0.5) / this.rate;
    this.#placed = true;
  }

  #frameAt(seconds) {
    return clamp(Math.round(seconds * this.rate) + 1, 1, this.frames);
  }

  #awaitFrame() {
    this.video.requestVideoFrameCallback((_, { mediaTime }) => {
      this.#awaitFrame();
      if (this.#placed && this.video.readyState) this.#take(mediaTime);
    });
  }

  #take(mediaTime) {
    let picture;
    try {
      picture = new VideoFrame(this.video);
    } catch {
      // In the moment between a frame and the end of its seek, there may be none to take.
      this.video.addEventListener("seeked", () => this.#take(mediaTime), { once: true });
      return;
    }
    // On a busy machine the video moves on before this runs. A picture that bears the start time
    // of a frame is that frame.
    const own = (picture.timestamp / 1e6) * this.rate;
    const frame = this.#frameAt(Math.abs(own - Math.round(own)) < 0.15 ? own / this.rate : mediaTime);
    if (this.playing && !this.video.seeking) this.frame = frame;
    const before = this.#picture;
    this.#picture = picture;
    this.show(frame, picture);
    before?.close();
  }
}

export class BlankClock {
  playing = false;
  speed = 1;
  #request;

  constructor({ rate, frames }, frame, show) {
    Object.assign(this, { rate, frames, frame, show });
    queueMicrotask(() => this.seek(this.frame));
  }

  play() {
    let position = this.frame;
    let before;
    const tick = (now) => {
      // A hidden tab gets no ticks, and carries on from where it was.
      position += Math.min((now - (before ?? now)) / 1000, 0.25) * this.rate * this.speed;
      before = now;
      if (position >= this.frames) return this.seek(this.frames);
      if (Math.floor(position) !== this.frame) this.show((this.frame = Math.floor(position)));
      this.#request = requestAnimationFrame(tick);
    };
    this.playing = true;
    this.#request = requestAnimationFrame(tick);
  }

  seek(frame) {
    cancelAnimationFrame(this.#request);
    this.playing = false;
    this.show((this.frame = frame));
  }

  close() {
    cancelAnimationFrame(this.#request);
    this.show = () => {};
  }
}
