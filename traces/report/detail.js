// One result: its counterexample, pressure, profile and code.

// As sim/driver/chart.h has it.
/** @typedef {{points: number[][], lines: number[][], hot: [number, number, string|null][], fault: number|null}} Chart */
// A row of a listing; only instructions have a position.
/** @typedef {{text: string, position: number|null, line: number|null}} Row */
/** @typedef {{name: string, chart: Chart, rows: Row[], instructions: Row[], reveal?: (position: number) => HTMLElement}} Side */

const SIDE_NAMES = ["before", "after"];
const FILES = [["sgprs", "var(--blue)"], ["vgprs", "var(--good)"], ["agprs", "var(--open)"]];
const GAPS = [["never_ran_before", "never run", "original"], ["never_ran_after", "never run", "new code"], ["unobserved", "never observed", "new code"]];
const ROWS_PER_CHUNK = 200, LEAST_LIKENESS = 0.2;
const NO_INSTRUCTION = /^\s*($|\}|bb\.\d|successors:|liveins:)/;

/** @type {Side[]} */
let openSides = [];

// Format 1 stored only points, without positions.
/** @type {(name: string, code: string|null, stored: Chart|number[][]|null) => Side} */
function sideOf(name, code, stored) {
  const chart = stored && !Array.isArray(stored) ? stored : { points: stored ?? [], lines: [], hot: [], fault: null };
  const starts = new Map(chart.lines.map(([position, line]) => [position, line]));
  const body = (code ?? "").split(/\n(?=\S)/)[0];
  let position = 0, line = /** @type {number|null} */ (null);

  const rows = (body ? body.split("\n") : []).map(text => {
    if (NO_INSTRUCTION.test(text))
      return { text, position: null, line: null };
    line = starts.get(position) ?? (line === null ? null : line + 1);
    return { text, position: position++, line };
  });
  return { name, chart, rows, instructions: rows.filter(row => row.position !== null) };
}

// Rows are made as they come into view.
/** @type {(side: Side, other: Side) => HTMLElement} */
function listing(side, other) {
  const others = new Set(other.rows.map(row => row.text));
  // After instruction selection, nearly every line would be marked.
  const areAlike = side.instructions.filter(row => others.has(row.text)).length >= side.instructions.length * LEAST_LIKENESS;
  const box = make("div", { className: "listing", id: `listing-${side.name}`, tabIndex: 0 });
  /** @type {(row: Row) => HTMLElement} */
  const rowElement = row => {
    const isFault = row.position !== null && row.position === side.chart.fault;
    const isChanged = areAlike && !others.has(row.text);
    return make("div", { className: isFault ? "fault" : isChanged ? "changed" : "" }, styled("number", String(row.line || "")), row.text);
  };
  /** @type {(chunk: Element) => void} */
  const fill = chunk => {
    const first = [...box.children].indexOf(chunk) * ROWS_PER_CHUNK;
    if (!chunk.firstChild)
      chunk.append(...side.rows.slice(first, first + ROWS_PER_CHUNK).map(rowElement));
  };
  const watcher = new IntersectionObserver(entries => entries.filter(entry => entry.isIntersecting).forEach(entry => fill(entry.target)),
    { root: box, rootMargin: "100% 0px" });

  for (let first = 0; first < side.rows.length; first += ROWS_PER_CHUNK) {
    const count = Math.min(ROWS_PER_CHUNK, side.rows.length - first);
    watcher.observe(box.appendChild(make("div", { style: `height: calc(${count} * var(--line-height))` })));
  }
  fill(box.children[0]);
  side.reveal = position => {
    const index = side.rows.indexOf(side.instructions[position]), chunk = box.children[Math.floor(index / ROWS_PER_CHUNK)];
    fill(chunk);
    const row = /** @type {HTMLElement} */ (chunk.children[index % ROWS_PER_CHUNK]);
    box.scrollTop = row.offsetTop - box.clientHeight / 2;
    return row;
  };
  return box;
}

/** @type {(side: Side, position: number) => string} */
const lineName = (side, position) => side.instructions[position]?.line ? `line ${side.instructions[position].line}` : `instruction ${position + 1}`;
/** @type {(side: Side, position: number) => string} */
const instructionAddress = (side, position) => addressOf({ ...currentView(), at: `${side.name}-${position}` });
/** @type {(side: Side, position: number) => HTMLElement} */
const instructionLink = (side, position) => make("a", { href: instructionAddress(side, position) }, lineName(side, position));

/** @type {(side: Side) => Child[]} */
function pressure(side) {
  const stored = side.chart.points, hasPositions = stored[0]?.length > FILES.length;
  const files = FILES.map(([name, colour], file) => ({ name, colour, file, peak: stored.reduce((a, b) => b[file] > a[file] ? b : a, stored[0]) }))
    .filter(({ file, peak }) => peak?.[file]);
  const series = files.map(({ name, colour, file, peak }) => ({ name, colour, points: stored.map((point, i) => {
    const position = point[FILES.length], dot = { x: position ?? i, y: point[file], title: `${point[file]} ${name}`, isMarked: point === peak };
    if (!hasPositions)
      return dot;
    const title = `${dot.title} at ${lineName(side, position)}: ${side.instructions[position]?.text.trim()}`;
    return { ...dot, title, href: instructionAddress(side, position) };
  }) }));

  if (!series.length)
    return [];
  const ends = hasPositions ? [stored[0], stored[stored.length - 1]].map(point => lineName(side, point[FILES.length])) : ["entry", "end"];
  const peaks = files.map(({ name, file, peak }) =>
    make("li", {}, `Peak of ${peak[file]} ${name}`, ...(hasPositions ? [" at ", instructionLink(side, peak[FILES.length])] : [])));
  return [chart("Live registers", series, ends), make("ul", { className: "peaks" }, ...peaks)];
}

/** @type {(side: Side) => Child[]} */
function profile(side) {
  const items = side.chart.hot.map(([position, share, stall]) =>
    make("li", {}, `${(100 * share).toFixed(1)}% at `, instructionLink(side, position), stall ? `, stalled on ${stall}` : ""));

  return items.length ? [make("h2", {}, "Where the cycles go"), make("ul", { className: "hot" }, ...items)] : [];
}

/** @type {(example: any) => string} */
function counterexampleText(example) {
  const sides = SIDE_NAMES.map(name => {
    const { value, line, instruction } = example[name];
    return `${name}: ${value}` + (instruction ? `, from line ${line}: ${instruction}` : "");
  });
  const inputs = Object.entries(example.inputs).map(([name, value]) => `  ${name} = ${value}`);

  return [example.location + (example.lane === null ? "" : `, lane ${example.lane}`), ...sides, "inputs:", ...inputs].join("\n");
}

/** @type {(lines: number[]) => string} */
const ranges = lines => lines.map((line, i) => {
  if (lines[i - 1] !== line - 1)
    return `${i ? ", " : ""}${line}`;
  return lines[i + 1] === line + 1 ? "" : `–${line}`;
}).join("");

/** @type {(result: Result, detail: any) => Child[]} */
function evidence(result, detail) {
  const facts = [`Result ${result.id}`,
    detail.trials && `${counted(detail.trials, "trial")} ran ${detail.executed} of ${counted(detail.executable, "instruction")}`,
    detail.reference && `reference: ${detail.reference}`,
    ...detail.changes.map((/** @type {any[]} */ [pass, changes]) => `${pass} changed ${changes}`),
    ...detail.setAside.map((/** @type {any[]} */ [kind, reason, trials]) => `${trials} ${kind}: ${reason}`)];
  const gaps = GAPS.filter(([key]) => detail.untested?.[key].length).map(([key, what, side]) =>
    make("p", { className: "inconclusive" }, `Changed but ${what}: lines ${ranges(detail.untested[key])} of the ${side}`));

  return [make("p", { className: "faint" }, facts.filter(Boolean).join("; ")), ...gaps];
}

/** @type {(result: Result) => Child[]} */
function figureTable(result) {
  /** @type {[string, Figures|null][]} */
  const rows = [["the original", result.original], ["the new code", result.figures], ["the baseline's new code", result.oldFigures]];

  return rows.filter(([, figures]) => figures?.some(figure => figure !== null)).map(([name, figures]) => make("p", {},
    `Of ${name}: ${METRICS.flatMap((metric, i) => figures?.[i] === null ? [] : [`${metric} ${figures?.[i]}`]).join(", ")}`));
}

/** @type {(result: Result, detail: any) => Child[]} */
function codeParts(result, detail) {
  if (!detail.code)
    return [make("p", {}, `The code is left out to keep this page small: SELECT * FROM programs WHERE result_id = ${result.id}`)];
  const sides = SIDE_NAMES.map((name, i) => sideOf(name, detail.code[i], detail.charts[i]));

  openSides = sides.filter(side => side.rows.length);
  if (!openSides.length)
    return [];
  return [make("p", { className: "faint" }, "In the code: ", styled("changed", "only on this side"), " ", styled("fault", "at fault")),
    make("div", { className: "sides" }, ...openSides.map(side => make("section", {}, make("h2", {}, side === sides[0] ? "Before" : "After"),
      listing(side, sides[side === sides[0] ? 1 : 0]), ...pressure(side), ...profile(side))))];
}

/** @type {(result: Result) => void} */
function showDetail(result) {
  const detail = detailOf(result.id);

  openSides = [];
  byId("content").replaceChildren(
    make("h2", { id: "detail-title" }, `${result.name}: `, ...verdictParts(result), detail.pass ? ` after ${detail.pass}` : ""),
    make("p", { className: "faint" }, `${result.file}, ${result.target} ${result.configuration}`),
    make("p", { id: "reason" }, result.reason),
    detail.counterexample ? make("pre", { id: "counterexample" }, counterexampleText(detail.counterexample)) : "",
    ...codeParts(result, detail),
    detail.excerpt ? make("h2", {}, "The faulty change") : "", detail.excerpt ? make("pre", {}, detail.excerpt) : "",
    make("h2", {}, "Evidence and figures"), ...evidence(result, detail), ...figureTable(result));
  /** @type {HTMLDialogElement} */ (byId("detail")).showModal();
  byId("detail").scrollTop = 0;
  for (const { chart, reveal } of openSides)
    if (chart.fault !== null)
      reveal?.(chart.fault).scrollIntoView({ block: "nearest", inline: "start" });
}

// `at` is a side's name and a position.
/** @type {(at: string) => void} */
function chooseInstruction(at) {
  const [name, position] = at.split("-"), side = openSides.find(each => each.name === name);

  document.querySelector(".chosen")?.classList.remove("chosen");
  if (!side?.reveal || !side.instructions[Number(position)])
    return;
  const row = side.reveal(Number(position));
  row.classList.add("chosen");
  row.scrollIntoView({ block: "nearest", inline: "start" });
}
