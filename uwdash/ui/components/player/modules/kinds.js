// How each kind of box looks. Each has an outline of its own, so that colour is never needed.
// They are in the order of drawing, and the colours are lighter forms of those in the charts.

function rectangle(pen, [left, top, right, bottom], margin = 0) {
  pen.rect(left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin);
}

function line(pen, x, y, ...rest) {
  pen.moveTo(x, y);
  for (let n = 0; n < rest.length; n += 2) pen.lineTo(rest[n], rest[n + 1]);
}

function corners(pen, [left, top, right, bottom]) {
  const arm = Math.min(9, (right - left) / 3, (bottom - top) / 3);
  for (const [x, across] of [[left, arm], [right, -arm]]) {
    for (const [y, down] of [[top, arm], [bottom, -arm]]) line(pen, x + across, y, x, y, x, y + down);
  }
}

function crossed(pen, box) {
  const [, , x, y] = box;
  rectangle(pen, box);
  line(pen, x - 4, y - 4, x + 4, y + 4);
  line(pen, x + 4, y - 4, x - 4, y + 4);
}

function diamond(pen, [left, top, right, bottom]) {
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const [across, down] = [right - left + 4, bottom - top + 4];
  line(pen, x, y - down, x + across, y, x, y + down, x - across, y);
  pen.closePath();
}

export const KINDS = {
  ignored: { name: "Truth, not scored", colour: "#b9c2c9", width: 1, dash: [2, 3], path: rectangle },
  truth: { name: "Truth", colour: "#ffffff", width: 1.25, path: corners },
  track: { name: "Track, not scored", colour: "#f0e442", width: 1.25, dash: [10, 3, 2, 3], path: rectangle },
  match: { name: "Match", plural: "matches", colour: "#8dffd8", width: 1.5, path: rectangle },
  miss: { name: "Miss", plural: "misses", lane: "#56b4e9", colour: "#7cc8f5", width: 2, dash: [5, 4], path: rectangle },
  "false positive": { name: "False positive", plural: "false positives", lane: "#d55e00", colour: "#ff8a3d", width: 2.25, path: crossed },
  switch: { name: "Switch", plural: "switches", lane: "#cc79a7", colour: "#f59ad0", width: 2.5, path: diamond },
};
export const ERRORS = ["false positive", "miss", "switch"];

/** Where nothing is scored, there is only identity to show: each track gets a colour. */
export function trackStyle(id) {
  const hash = [...id].reduce((sum, digit) => (sum * 31 + digit.charCodeAt(0)) % 9973, 0);
  return { name: "Track", colour: `hsl(${(hash * 137.5) % 360} 90% 68%)`, width: 1.75, path: rectangle };
}

/** Over a dark edge, so that it shows on sand as well as in open water. */
export function outline(pen, style, box) {
  pen.beginPath();
  style.path(pen, box);
  pen.setLineDash(style.dash ?? []);
  for (const [colour, width] of [["#0009", style.width + 1.5], [style.colour, style.width]]) {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }
}

export function halo(pen, box) {
  const path = () => pen.roundRect(box[0] - 7, box[1] - 7, box[2] - box[0] + 14, box[3] - box[1] + 14, 7);
  outline(pen, { colour: "#fff", width: 2, path }, box);
}
