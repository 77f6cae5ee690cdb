function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
  element.textContent = text;
  return element;
}

const distance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);
const rectangle = ([x1, y1], [x2, y2]) => [[x1, y1], [x2, y1], [x2, y2], [x1, y2]];

function render({ data, parentElement, setTriggerValue }) {
  const svg = parentElement.querySelector("svg");
  const part = (selector) => svg.querySelector(selector);
  const [width, height] = data.size;
  const near = width / 70;
  // Kept on the element, so that a redraw by Streamlit does not lose a shape that is half drawn.
  const drawing = (svg.drawing ??= { corners: [], start: null });

  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.fontSize = `${width / 40}px`;
  if (data.image) part("image").setAttribute("href", data.image);
  part(".dots").setAttribute("d", data.dots.map((dot) => `M${dot}h0`).join(""));
  part("g").replaceChildren(
    ...data.zones.flatMap((points, place) => {
      const [x, y] = [0, 1].map((axis) => Math.min(...points.map((p) => p[axis])) + near / 2);
      return [shape("polygon", { points: points.join(" ") }), shape("text", { x, y }, place + 1)];
    }),
  );
  if (!data.editable) return;

  function pointAt({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
    return [within(point.x, width), within(point.y, height)];
  }

  function sketch(points) {
    part(".draft").setAttribute("d", points.length ? `M${points.join("L")}Z` : "");
    const [cx, cy] = drawing.corners[0] ?? [0, 0];
    part("circle").replaceWith(shape("circle", { cx, cy, r: drawing.corners.length ? near / 2 : 0 }));
  }

  function finish(points) {
    drawing.corners = [];
    sketch([]);
    if (points) setTriggerValue("drawn", points);
  }

  const isDrag = (point) => drawing.start && !drawing.corners.length && distance(drawing.start, point) > near;

  svg.onpointerdown = (event) => {
    drawing.start = pointAt(event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    const point = pointAt(event);
    sketch(isDrag(point) ? rectangle(drawing.start, point) : [...drawing.corners, point]);
  };
  svg.onpointerup = (event) => {
    const [point, { corners, start }] = [pointAt(event), drawing];
    if (!start) return;
    const ends = corners.length > 2 && [corners[0], corners.at(-1)].some((end) => distance(end, point) < near);
    if (isDrag(point)) finish(rectangle(start, point));
    else if (ends) finish(corners);
    else sketch((drawing.corners = [...corners, point]));
    drawing.start = null;
  };
  svg.onkeydown = (event) => event.key === "Escape" && finish();
}
