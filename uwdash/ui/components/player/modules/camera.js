// The part of the image that is shown while following an animal.

import { clamp } from "./dom.js";

const MOST_ZOOM = 6;
const SHARE_OF_VIEW = 0.2;
const POSITION_FRAMES = 6;
const SIZE_FRAMES = 30;

export function wholeImage([width, height]) {
  return { x: 0, y: 0, width, height };
}

/** Around the mean of `boxAt` in the frames nearby, so that the view does not shake with the box. */
export function following(frame, boxAt, [width, height]) {
  const near = meanBox(frame, POSITION_FRAMES, boxAt);
  if (!near) return undefined;
  const usual = meanBox(frame, SIZE_FRAMES, boxAt);
  const share = Math.max((usual[2] - usual[0]) / width, (usual[3] - usual[1]) / height);
  const zoom = clamp(SHARE_OF_VIEW / share, 1, MOST_ZOOM);
  const view = { width: width / zoom, height: height / zoom };
  return {
    ...view,
    x: clamp((near[0] + near[2] - view.width) / 2, 0, width - view.width),
    y: clamp((near[1] + near[3] - view.height) / 2, 0, height - view.height),
  };
}

function meanBox(frame, reach, boxAt) {
  const sums = [0, 0, 0, 0];
  let total = 0;
  for (let step = -reach; step <= reach; step++) {
    const [box, weight] = [boxAt(frame + step), reach + 1 - Math.abs(step)];
    box?.forEach((corner, n) => (sums[n] += corner * weight));
    total += box ? weight : 0;
  }
  return total ? sums.map((sum) => sum / total) : undefined;
}
