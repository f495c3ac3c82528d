// What traces/report.c put in the page.

/** @typedef {(number|null)[]} Figures in the order of METRICS */
/**
 * @typedef {object} Result
 * @property {number} id
 * @property {string} file
 * @property {string} name
 * @property {string} target
 * @property {string} configuration
 * @property {string} verdict
 * @property {boolean} isKnown
 * @property {string} cause
 * @property {string} reason
 * @property {string|null} oldVerdict in the baseline
 * @property {Figures} original
 * @property {Figures} figures
 * @property {Figures|null} oldFigures in the baseline
 * @property {string} [haystack] made by the first search
 */
/** @typedef {{name: string|null, started: string|null, llc: string|null, unfinished: number, errors: number}} Run */
/** @typedef {{kind: string, functions: number, old: number, new: number, ratio: number|null}} Total */
/** @typedef {{kind: string, cause: string, old: number, new: number}} CauseChange */
/** @typedef {{name: string, alarms: number, cycles: number|null, vgprs: number|null, functions: number}} Night */

const METRICS = ["instructions", "sgprs", "vgprs", "agprs", "spills", "occupancy", "cycles"];
const ALARMS = ["mismatch", "illegal", "crash"];
const VERDICTS = [...ALARMS, "unsupported", "inconclusive", "match"];

/** @type {(id: string) => HTMLElement} */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
const control = id => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @type {{run: Run, baseline: Run|null, missing: number, totals: Total[], causes: CauseChange[], trend: Night[],
 *         errors: {message: string}[], skips: {reason: string, count: number}[]}}
 */
const overview = JSON.parse(byId("overview-data").textContent ?? "");

/** @type {Result[]} */
const results = JSON.parse(byId("result-data").textContent ?? "").flatMap((/** @type {any[][]} */ group) => {
  const [file, target, configuration] = group[0];
  return group.slice(1).map(([id, name, verdict, known, cause, reason, oldVerdict, original, figures, oldFigures]) =>
    ({ id, file, name, target, configuration, verdict, isKnown: Boolean(known), cause: cause ?? "", reason: reason ?? "",
      oldVerdict, original, figures, oldFigures }));
});

const hasBaseline = overview.baseline !== null || results.some(result => result.oldVerdict);

/** @type {(verdict: string|null) => boolean} */
const isAlarm = verdict => ALARMS.includes(verdict ?? "");

// As `mirsim compare` has it.
/** @type {(result: Result) => boolean} */
const isNewAlarm = ({ verdict, oldVerdict }) =>
  hasBaseline && isAlarm(verdict) && (!isAlarm(oldVerdict) || (verdict === "crash") !== (oldVerdict === "crash"));

// The words that choose results by their verdicts.
/** @type {Map<string, (result: Result) => boolean>} */
const GROUPS = new Map([["alarm", result => isAlarm(result.verdict)], ["new alarm", isNewAlarm]]);
for (const verdict of VERDICTS)
  GROUPS.set(verdict, result => result.verdict === verdict);

// What a figure is held against: the baseline's, or without one the original's.
/** @type {(result: Result, metric: number) => number|null} */
const earlierFigure = (result, metric) => (hasBaseline ? result.oldFigures : result.original)?.[metric] ?? null;

// Above 0 where it got worse, and alike for a doubling and a halving.
/** @type {(result: Result, metric: number) => number} */
function worsening(result, metric) {
  const old = earlierFigure(result, metric), now = result.figures[metric];
  if (old === null || now === null)
    return 0;
  const growth = Math.log((now + 1) / (old + 1));
  return METRICS[metric] === "occupancy" ? -growth : growth;
}

/** @type {(id: number) => any} */
function detailOf(id) {
  const all = byId("detail-data").textContent ?? "", key = `\n${id} `, start = all.indexOf(key) + key.length;
  const [trials, executed, executable, counterexample, untested, excerpt, pass, reference, charts, code, setAside, changes] =
    JSON.parse(all.slice(start, all.indexOf("\n", start)));
  return { trials, executed, executable, counterexample, untested, excerpt, pass, reference, charts, code, setAside, changes };
}
