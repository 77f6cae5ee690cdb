// Plays for so many seconds. Counts the frames that went by, and those drawn with their boxes.
async (canvas, seconds) => {
  const button = canvas.closest(".player").querySelector("[name=play]");
  const pause = (time) => new Promise((done) => setTimeout(done, 1000 * time));
  const drawn = new Map();
  const watcher = new MutationObserver(() => {
    const frame = Number(canvas.dataset.frame);
    if (frame && !drawn.has(frame)) drawn.set(frame, performance.now());
  });
  button.click();
  await pause(1);
  watcher.observe(canvas, { attributeFilter: ["data-frame"] });
  await pause(seconds);
  watcher.disconnect();
  button.click();
  const [[first, start], [last, end]] = [[...drawn].at(0), [...drawn].at(-1)];
  return { passed: last - first, drawn: drawn.size - 1, seconds: (end - start) / 1000 };
}
