// The table of results: filtering, sorting and pages.

const PAGE = 100;
const COLUMNS = ["function", "verdict", ...METRICS];

// A verdict's name, or "alarm", means that and not its letters.
/** @type {(word: string) => (result: Result) => boolean} */
function testOf(word) {
  return GROUPS.get(word) ?? GROUPS.get(word.replace(/e?s$/, "")) ?? (result => {
    result.haystack ??= [result.file, result.name, result.target, result.configuration, result.cause, result.reason].join(" ").toLowerCase();
    return result.haystack.includes(word);
  });
}

// Smaller comes first: alarms, and what got worst.
/** @type {(result: Result, view: View) => string|number} */
function sortKey(result, view) {
  const metric = METRICS.indexOf(view.sort);

  if (metric >= 0)
    return view.order === "value" ? -(result.figures[metric] ?? -1) : -worsening(result, metric);
  if (view.sort === "function")
    return `${result.name} ${result.file}`;
  return isNewAlarm(result) ? -1 : VERDICTS.indexOf(result.verdict);
}

/** @type {(view: View) => Result[]} */
function chosenResults(view) {
  const tests = view.filter.toLowerCase().split(/\s+/).filter(Boolean).map(testOf), direction = view.reversed ? -1 : 1;

  tests.push(GROUPS.get(view.verdict) ?? (() => true), result => !view.cause || result.cause === view.cause);
  return results.filter(result => tests.every(test => test(result)))
    .map(result => ({ result, key: sortKey(result, view) }))
    .sort((a, b) => a.key < b.key ? -direction : a.key > b.key ? direction : 0)
    .map(({ result }) => result);
}

/** @type {(result: Result, metric: number) => HTMLElement} */
function figureCell(result, metric) {
  const now = result.figures[metric], old = earlierFigure(result, metric);
  const cell = make("td", { className: "figure" }, ...(now === null ? [] : [now.toLocaleString("en")]));

  cell.dataset.name = METRICS[metric];
  if (now !== null && old !== null && now !== old)
    cell.append(make("small", { className: changeClass(worsening(result, metric)), title: `was ${old}` },
      `${now > old ? "+" : "−"}${Math.abs(now - old).toLocaleString("en")}`));
  return cell;
}

/** @type {(result: Result) => Child[]} */
function verdictParts(result) {
  const isFixed = result.verdict === "match" && isAlarm(result.oldVerdict);

  return [styled(result.verdict, result.verdict), " ", isNewAlarm(result) ? styled("tag worse", "new") : "",
    isFixed ? styled("tag better", "fixed") : "", result.isKnown ? styled("tag faint", "known") : ""];
}

/** @type {(result: Result, view: View) => HTMLElement} */
function resultRow(result, view) {
  const link = make("a", { id: `result-${result.id}`, href: addressOf({ ...view, result: String(result.id) }) }, result.name);
  /** @type {(event: MouseEvent) => void} */
  const onclick = event => {
    if (event.target !== link && getSelection()?.isCollapsed)
      link.click();
  };

  return make("tr", { title: result.reason, onclick },
    make("td", {}, link, make("small", { className: "faint" }, `${result.file}, ${result.target} ${result.configuration}`)),
    make("td", {}, ...verdictParts(result), make("small", {}, result.cause)),
    ...METRICS.map((_, metric) => figureCell(result, metric)));
}

/** @type {(view: View) => void} */
function showTable(view) {
  const shown = chosenResults(view), pages = Math.max(1, Math.ceil(shown.length / PAGE));
  const page = Math.min(Math.max(Math.trunc(Number(view.page)) || 1, 1), pages);
  const first = (page - 1) * PAGE, last = Math.min(first + PAGE, shown.length);
  const range = shown.length ? `${first + 1}–${last} of ${shown.length}` : "no results";

  for (const key of /** @type {const} */ (["filter", "verdict", "order"]))
    control(key).value = view[key];
  byId("rows").replaceChildren(...shown.slice(first, last).map(result => resultRow(result, view)));
  byId("range").replaceChildren(range, ...(view.cause
    ? [` with the cause ${view.cause}; `, make("a", { href: addressOf({ ...view, cause: "" }) }, "any cause")] : []));
  for (const [id, wanted] of /** @type {[string, number][]} */ ([["previous", page - 1], ["next", page + 1]])) {
    control(id).disabled = wanted < 1 || wanted > pages;
    byId(id).onclick = () => go({ page: String(wanted) });
  }
  COLUMNS.forEach((name, column) => {
    const isDescending = METRICS.includes(name) !== Boolean(view.reversed);
    const direction = isDescending ? "descending" : "ascending";
    byId("headings").children[column].setAttribute("aria-sort", name === (view.sort || "verdict") ? direction : "none");
  });
}

/** @type {(name: string) => void} */
function sortBy(name) {
  const { sort, reversed } = currentView();
  go({ sort: name, reversed: name === (sort || "verdict") && !reversed ? "1" : "", page: "" });
}

function buildTable() {
  byId("legend").append(`Under a figure is its change ${hasBaseline ? "since the baseline" : "from the original"}: `,
    styled("worse", "worse"), " or ", styled("better", "better"), ". A verdict is ", styled("alarm", "an alarm"), ", ",
    styled("inconclusive", "undecided"), " or ", styled("match", "a match"), ".");
  byId("verdict").append(...[...GROUPS.keys()].map(name => make("option", {}, name)));
  byId("headings").append(...COLUMNS.map(name => make("th", { className: METRICS.includes(name) ? "figure" : "" },
    make("button", { id: `sort-${name}`, onclick: () => sortBy(name) }, name))));
  // Typing adds one step to the history, not one for each letter.
  byId("filter").oninput = () => go({ filter: control("filter").value, page: "" }, Boolean(currentView().filter));
  byId("verdict").onchange = () => go({ verdict: control("verdict").value, page: "" });
  byId("order").onchange = () => go({ order: control("order").value, page: "" });
}
