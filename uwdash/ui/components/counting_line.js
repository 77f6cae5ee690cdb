function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

function draw(svg, line, band, unit) {
  const { x1, y1, x2, y2 } = line;
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  // A point by its distance along the line from the middle, and towards "up", in units.
  const at = (along, up) => [
    (x1 + x2) / 2 + (unit * (along * (x2 - x1) + up * (y2 - y1))) / length,
    (y1 + y2) / 2 + (unit * (along * (y2 - y1) - up * (x2 - x1))) / length,
  ];
  const arrow = `M${at(0, 0)}L${at(0, 6)}M${at(-1.2, 4.2)}L${at(0, 6)}L${at(1.2, 4.2)}`;
  set(svg.querySelector(".line"), { d: `M${x1},${y1}L${x2},${y2}${arrow}` });
  set(svg.querySelector(".band"), { ...line, "stroke-width": 2 * band });
  set(svg.querySelector("text"), { x: at(0, 9)[0], y: at(0, 9)[1], "font-size": 3 * unit });
  for (const handle of svg.querySelectorAll("circle")) {
    const { end } = handle.dataset;
    set(handle, { cx: line[`x${end}`], cy: line[`y${end}`], r: 1.3 * unit });
  }
}

function render({ data, parentElement, setTriggerValue }) {
  const svg = parentElement.querySelector("svg");
  const [width, height] = data.size;
  const unit = width / 100;
  set(svg, { viewBox: `0 0 ${width} ${height}` });
  set(svg.querySelector(".tracks"), { d: data.paths.map((path) => `M${path.join("L")}`).join("") });
  if (data.image) set(svg.querySelector("image"), { href: data.image });
  else svg.querySelector("image").removeAttribute("href");
  draw(svg, data.line, data.band, unit);

  function endAt({ clientX, clientY }, end) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
    return { [`x${end}`]: within(point.x, width), [`y${end}`]: within(point.y, height) };
  }

  svg.onpointerdown = (down) => {
    const held = down.target.dataset.end;
    const fixed = held ? data.line : endAt(down, 1);
    const lineAt = (event) => ({ ...fixed, ...endAt(event, held ?? 2) });
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = (event) => draw(svg, lineAt(event), data.band, unit);
    svg.onpointerup = (event) => {
      svg.onpointermove = svg.onpointerup = null;
      const line = lineAt(event);
      if (Math.hypot(line.x2 - line.x1, line.y2 - line.y1) > unit) setTriggerValue("drawn", line);
      else draw(svg, data.line, data.band, unit);
    };
  };
}
