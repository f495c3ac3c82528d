// Elements and charts. Children are nodes or text, never markup.

/** @typedef {Node|string} Child */
/** @typedef {{x: number, y: number, title: string, href?: string, isMarked?: boolean}} Point */
/** @typedef {{name: string, colour: string, points: Point[]}} Series */

/** @type {(tag: string, properties?: object, ...children: Child[]) => HTMLElement} */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string|number>, ...children: Child[]) => SVGElement} */
function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
const styled = (className, ...children) => make("span", { className }, ...children);
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @type {(worse: number) => string} */
const changeClass = worse => worse > 0 ? "worse" : worse < 0 ? "better" : "";

// Both axes start at 0. `ends` labels the horizontal one.
/** @type {(title: string, series: Series[], ends: string[]) => HTMLElement} */
function chart(title, series, ends) {
  const width = 440, height = 90, left = 48, margin = 8, longestLabel = 28;
  const all = series.flatMap(line => line.points);
  const right = Math.max(1, ...all.map(point => point.x)), top = Math.max(1, ...all.map(point => point.y));
  /** @type {(point: Point) => {cx: number, cy: number}} */
  const place = ({ x, y }) => ({ cx: left + margin + (width - left - 2 * margin) * x / right, cy: margin + height * (1 - y / top) });
  /** @type {(text: string) => string} */
  const shortened = text => text.length > longestLabel ? `…${text.slice(-longestLabel)}` : text;
  const bottom = height + margin, labels = bottom + 16;
  const svg = draw("svg", { viewBox: `0 0 ${width} ${labels + 4}`, role: "group", "aria-label": title },
    draw("path", { d: `M${left} ${margin}V${bottom}H${width}`, fill: "none", stroke: "var(--faint)" }),
    draw("text", { x: left - 5, y: 2 * margin, "text-anchor": "end" }, String(Math.round(top))),
    draw("text", { x: left - 5, y: bottom, "text-anchor": "end" }, "0"),
    draw("text", { x: left, y: labels }, shortened(ends[0])),
    draw("text", { x: width, y: labels, "text-anchor": "end" }, shortened(ends[1])));

  for (const { colour, points } of series) {
    const dots = points.map(point => {
      const dot = draw("circle", { ...place(point), r: 4, class: point.isMarked ? "point marked" : "point" }, draw("title", {}, point.title));
      return point.href ? draw("a", { href: point.href, tabindex: -1, style: "color: inherit" }, dot) : dot;
    });
    const path = points.map(place).map(({ cx, cy }) => `${cx},${cy}`).join(" ");
    svg.append(draw("g", { style: `color: ${colour}` },
      draw("polyline", { points: path, fill: "none", stroke: "currentColor", "stroke-width": 1.6 }), ...dots));
  }
  const legend = series.filter(line => line.name).map(line => make("span", { style: `color: ${line.colour}` }, `━ ${line.name}`));
  return make("figure", {}, make("figcaption", {}, make("span", {}, title), ...legend), svg);
}
