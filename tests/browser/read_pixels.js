// Reads the canvas of a numbered clip at each repaint, until it has shown frame `last`. The video
// writes its number in bars, and the run has a green box under each bar that is white.
async (canvas, { bits, last }) => {
  function read() {
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const row = (share) => copy.getImageData(0, Math.round(height * share), width, 1).data;
    const [bars, boxes] = [row(0.25), row(0.75)];
    let [video, overlay] = [0, 0];
    for (let bit = 0; bit < bits; bit++) {
      const xs = Array.from({ length: Math.floor(width / bits) }, (_, n) => Math.floor((bit * width) / bits) + n);
      if (bars[4 * xs[xs.length >> 1] + 1] > 128) video += 1 << bit;
      if (xs.some((x) => boxes[4 * x + 1] > boxes[4 * x] + 60)) overlay += 1 << bit;
    }
    return [video, overlay, Number(canvas.dataset.frame)];
  }
  const seen = [];
  do {
    await new Promise(requestAnimationFrame);
    // While a window of boxes is still on its way, the canvas says so and names no frame.
    if (canvas.dataset.frame && Number(canvas.dataset.frame) !== seen.at(-1)?.[2]) seen.push(read());
  } while (!(seen.at(-1)?.[2] >= last));
  return seen;
}
