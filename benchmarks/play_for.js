// Counts the frames that a playing canvas shows with their boxes, in so many seconds.
async (canvas, seconds) => {
  const shown = new Set();
  const watcher = new MutationObserver(() => canvas.dataset.frame && shown.add(canvas.dataset.frame));
  watcher.observe(canvas, { attributeFilter: ["data-frame"] });
  const start = performance.now();
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  watcher.disconnect();
  return (1000 * shown.size) / (performance.now() - start);
}
