// The top of the page: which runs, what is new, the totals and the trend.

const LARGEST_SHOWN = 5;
/** The order of `mirsim compare`. */
const GRAVEST_FIRST = ["spills", "occupancy", "cycles", "vgprs"].map(name => METRICS.indexOf(name));

/** @type {(run: Run) => string} */
const circumstances = run => [run.started?.slice(0, 16).replace("T", " ").concat(" UTC"), run.llc].filter(Boolean).join(", ");

function showNames() {
  const { run, baseline } = overview;
  const title = run.name === null ? "The latest result of each function" : `Run ${run.name}`;
  const own = run.name === null ? "" : `${circumstances(run)}. `;

  document.title = `mirsim: ${title}`;
  byId("run").textContent = title;
  if (baseline)
    byId("baseline").textContent = `${own}The baseline is run ${baseline.name}: ${circumstances(baseline)}.`;
  else
    byId("baseline").textContent = own + (hasBaseline ? "The baseline of each is its result before that." : "There is no baseline.");
}

function showCounts() {
  /** @type {(verdict: string, count: number, name: string) => HTMLElement} */
  const card = (verdict, count, name) =>
    make("a", { className: verdict.replace("new ", ""), href: addressOf({ verdict }) }, make("b", {}, count.toLocaleString("en")), name);

  byId("counts").append(card("", results.length, "results"));
  for (const [name, holds] of GROUPS) {
    const count = results.filter(holds).length;
    if (count || name === "alarm")
      byId("counts").append(card(name, count, name));
  }
}

/** @type {(summary: string, lines: string[]) => HTMLElement} */
const folded = (summary, lines) => make("details", {}, make("summary", {}, summary), make("pre", {}, lines.join("\n")));

function showWarnings() {
  const { run, baseline, missing, errors, skips } = overview;
  const skipped = skips.reduce((sum, skip) => sum + skip.count, 0);

  byId("warnings").append(
    run.unfinished ? make("p", {}, `${run.name === null ? "A" : "This"} run did not finish, so these counts may lack functions.`) : "",
    baseline?.unfinished || baseline?.errors ? make("p", {}, "The baseline did not finish or had errors, so it may lack functions.") : "",
    missing ? make("p", {}, `Missing: ${counted(missing, "result")} that the baseline has.`) : "",
    run.errors ? folded(`${counted(run.errors, "error")}: some code was not checked.`, errors.map(error => error.message)) : "",
    skipped ? folded(`${counted(skipped, "skip")}.`, skips.map(skip => `${skip.count} ${skip.reason}`)) : "");
}

function showCauses() {
  const items = overview.causes.map(change => change.new
    ? make("li", {}, styled("tag worse", hasBaseline ? "new" : "alarm"), " ",
      make("a", { href: addressOf({ cause: change.cause }) }, change.cause), ` (${counted(change.new, "alarm")})`)
    : make("li", {}, styled("tag better", "fixed"), ` ${change.cause} (was ${counted(change.old, "alarm")})`));

  if (items.length || hasBaseline)
    byId("causes").append(make("h2", {}, hasBaseline ? "New and fixed causes" : "Causes"), items.length ? make("ul", {}, ...items) : "None.");
}

// Each result stands for its gravest change in that direction.
/** @type {(direction: number) => HTMLElement[]} */
function largestChanges(direction) {
  const changes = results.flatMap(result => {
    const rank = GRAVEST_FIRST.findIndex(metric => direction * worsening(result, metric) > 0);
    return rank < 0 ? [] : [{ result, rank, size: direction * worsening(result, GRAVEST_FIRST[rank]) }];
  });

  return changes.sort((a, b) => a.rank - b.rank || b.size - a.size).slice(0, LARGEST_SHOWN).map(({ result, rank }) => {
    const metric = GRAVEST_FIRST[rank];
    return make("li", {}, styled(changeClass(direction), `${METRICS[metric]} ${earlierFigure(result, metric)} → ${result.figures[metric]}`),
      " ", make("a", { href: addressOf({ result: String(result.id) }) }, result.name), styled("faint", ` ${result.target}`));
  });
}

function showLargest() {
  const items = [...largestChanges(1), ...largestChanges(-1)];

  if (hasBaseline)
    byId("largest").append(make("h2", {}, "Largest changes"), items.length ? make("ul", {}, ...items) : "None.");
}

/** @type {(total: Total) => HTMLElement} */
function totalRow(total) {
  const growth = total.ratio === null ? total.new - total.old : total.ratio - 1;
  const worse = ["occupancy", "matches"].includes(total.kind) ? -growth : growth;
  const mean = total.ratio === null ? "" : `${growth < 0 ? "−" : "+"}${Math.abs(100 * growth).toFixed(2)}%`;

  return make("tr", {}, make("td", {}, total.kind),
    make("td", { className: `figure ${mean ? "" : changeClass(worse)}` }, `${total.old.toLocaleString("en")} → ${total.new.toLocaleString("en")}`),
    make("td", { className: `figure ${changeClass(worse)}` }, mean));
}

function showTotals() {
  const totals = overview.totals.filter(total => total.old || total.new);
  const headings = ["sum", "geometric mean"].map(name => make("th", { className: "figure" }, name));

  if (totals.length)
    byId("totals").append(make("h2", {}, `Over ${counted(overview.totals[0].functions, "shared result")}`),
      make("table", {}, make("tr", {}, make("td"), ...headings), ...totals.map(totalRow)));
}

function showTrend() {
  const nights = overview.trend;
  /** @type {(title: string, key: "alarms"|"cycles"|"vgprs", colour: string) => HTMLElement} */
  const line = (title, key, colour) => {
    const points = nights.flatMap((night, x) => {
      const y = night[key];
      return y === null ? [] : [{ x, y, title: `${night.name}: ${Number(y.toFixed(1))}`, isMarked: true }];
    });
    return chart(title, [{ name: "", colour, points }], [nights[0].name, nights[nights.length - 1].name]);
  };

  if (nights.length > 1)
    byId("trend").append(make("h2", {}, `Trend over the ${counted(nights[0].functions, "result")} that ${nights.length} runs share`),
      make("div", { className: "row" }, line("Alarms", "alarms", "var(--bad)"), line("Cycles, geometric mean", "cycles", "var(--blue)"),
        line("VGPRs, geometric mean", "vgprs", "var(--blue)")));
}

function showOverview() {
  showNames();
  showCounts();
  showWarnings();
  showCauses();
  showLargest();
  showTotals();
  showTrend();
}
