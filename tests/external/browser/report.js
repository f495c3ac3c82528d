// Uses the pages that tests/external/report_test.c wrote, as a reader would. Prints a line for each check.
"use strict";
const assert = require("assert");

const folder = process.argv[2];
const page = `file://${folder}/tuesday.html`;

const text = (tab, selector) => tab.ask(s => document.querySelector(s).innerText, selector);
const texts = (tab, selector) => tab.ask(s => [...document.querySelectorAll(s)].map(each => each.innerText), selector);
const click = (tab, selector) => tab.ask(s => document.querySelector(s).dispatchEvent(new MouseEvent("click", { bubbles: true })), selector);
const focused = tab => tab.ask(() => document.activeElement.id);
const isOpen = tab => tab.ask(() => document.querySelector("dialog").open);
const names = tab => texts(tab, "#rows a");
// Those that match, if each is the topmost thing at its place on the screen.
const inView = (tab, selector) => tab.ask(s => [...document.querySelectorAll(s)].map(each => {
  const box = each.getBoundingClientRect();
  return each.contains(document.elementFromPoint(box.left + 5, box.top + 5)) ? each.innerText.trim() : "out of view";
}), selector);

async function openResult(tab, filter) {
  await tab.visit(`${page}#filter=${filter}`);
  await click(tab, "#rows a");
}

function worstContrast() {
  const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0);
  const ground = element => getComputedStyle(element).backgroundColor.endsWith(", 0)") ? ground(element.parentElement) : getComputedStyle(element).backgroundColor;
  const worded = [...document.querySelectorAll("body *:not(script, option, title, :disabled)")]
    .filter(element => [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim()));

  return Math.min(...worded.map(element => {
    const [dark, light] = [getComputedStyle(element).color, ground(element)].map(luminance).sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  }));
}

const checks = {
  async "each configuration is a result"(tab) {
    await tab.visit(`${page}#filter=two_waves`);
    assert.deepEqual(await texts(tab, "#rows td:nth-child(2) > :first-child"), ["mismatch", "match"]);
  },
  async "an unfinished run is said beside the counts"(tab) {
    await tab.visit(page);
    assert.match(await text(tab, "#counts + #warnings"), /This run did not finish/);
    await tab.visit(`file://${folder}/monday.html`);
    assert.equal(await text(tab, "#warnings"), "");
  },
  async "figures are held against the baseline"(tab) {
    await tab.visit(page);
    assert.match(await text(tab, "header"), /Run tuesday[^]*baseline is run monday/);
    assert.match(await text(tab, "#causes"), /new V_ADD_U32[^]*fixed V_XOR_B32/);
    assert.match(await text(tab, "#largest li"), /cycles \d+ → \d+ slower/);
    await click(tab, "#sort-cycles");
    assert.equal((await names(tab))[0], "slower");
    // Its new code is shorter than its original, and longer than the baseline's.
    assert.match(await text(tab, "#rows tr [data-name=cycles] .worse"), /^\+/);
    await tab.visit(`${page}#verdict=new+alarm&filter=broken`);
    assert.deepEqual(await names(tab), ["newly_broken"]);
  },
  async "the trend has a point for each night"(tab) {
    await tab.visit(page);
    assert.match(await text(tab, "#trend h2"), /the 4 results that 2 runs share/);
    assert.deepEqual(await tab.ask(() => [...document.querySelectorAll("#trend figure:first-child title")].map(each => each.textContent)),
      ["monday: 2", "tuesday: 2"]);
  },
  async "each result and filter has an address"(tab) {
    await tab.visit(page);
    const all = await names(tab);
    await tab.ask(() => document.getElementById("filter").focus());
    await tab.type("slow");
    await tab.type("er");
    await click(tab, "#rows a");
    await tab.reload();
    assert.match(await text(tab, "dialog[open] h2"), /^slower/);
    await tab.back();
    assert.deepEqual([await isOpen(tab), await names(tab)], [false, ["slower"]]);
    await tab.back();
    assert.deepEqual([await tab.ask(() => document.getElementById("filter").value), await names(tab)], ["", all]);
  },
  async "the peak and the profile lead to the instruction"(tab) {
    await openResult(tab, "lengthy");
    assert.match(await tab.ask(() => document.querySelector("dialog .marked title").textContent), /^3 vgprs at line 3005: .*V_MOV_B32_e32 7/);
    await click(tab, "dialog .marked");
    assert.match((await inView(tab, ".chosen"))[0], /^3005 .*V_MOV_B32_e32 7/);
    await click(tab, ".hot a");
    assert.match((await inView(tab, ".chosen"))[0], /V_RCP_F32/);
  },
  async "the fault is marked once and in view"(tab) {
    await openResult(tab, "lengthy");
    assert.deepEqual((await inView(tab, "#listing-after .fault")).map(row => row.split(/\s+/).slice(0, 4)), [["6008", "$vgpr0", "=", "V_SUB_U32_e32"]]);
    await openResult(tab, "unlawful");
    assert.match((await inView(tab, ".listing .fault")).join("|"), /^5 [^|]*V_ADD3_U32_e64 \$sgpr0, \$sgpr1[^|]*$/);
  },
  async "the keyboard sorts, opens and keeps its place"(tab) {
    await tab.visit(page);
    await tab.ask(() => document.getElementById("order").focus());
    await tab.press("Tab");
    assert.equal(await focused(tab), "sort-function");
    await tab.press(" ");
    await tab.press("Enter");
    assert.equal((await names(tab))[0], "unlawful");
    while (!(await focused(tab)).startsWith("result-"))
      await tab.press("Tab");
    const place = await focused(tab);
    await tab.press("Enter");
    assert.equal(await isOpen(tab), true);
    await tab.press("Escape");
    assert.deepEqual([await isOpen(tab), await focused(tab)], [false, place]);
  },
  async "it fits a narrow window"(tab) {
    for (const width of [420, 1000, 1280]) {
      await tab.resize(width, 800);
      await openResult(tab, "broken");
      assert.deepEqual(await tab.ask(() => [document.documentElement, document.querySelector("dialog")].map(each => each.scrollWidth - each.clientWidth)), [0, 0]);
      await tab.visit(page);
      assert.ok(await tab.ask(() => [...document.querySelectorAll("#table td, #table th")].every(cell => cell.getBoundingClientRect().right <= innerWidth)));
    }
  },
  async "alarm and match filter by verdict"(tab) {
    const verdicts = async filter => {
      await tab.visit(`${page}#filter=${filter}`);
      return [...new Set(await texts(tab, "#rows td:nth-child(2) > :first-child"))].sort();
    };
    assert.deepEqual(await verdicts("alarm"), ["crash", "illegal", "mismatch"]);
    assert.deepEqual(await verdicts("match"), ["match"]);
  },
  async "long names and colours can be read"(tab) {
    await tab.visit(`${page}#filter=tail`);
    assert.deepEqual((await names(tab)).map(name => name.slice(-5)), ["tail1", "tail2"]);
    assert.ok(await tab.ask(() => [...document.querySelectorAll("#rows td")].every(cell => cell.scrollWidth <= cell.clientWidth)));
    assert.match(await text(tab, "#legend"), /worse or better/);
    for (const scheme of ["dark", "light"]) {
      await tab.prefer(scheme);
      await tab.visit(page);
      await click(tab, "#rows a");
      assert.ok(await tab.ask(worstContrast) >= 4.5, scheme);
    }
  },
  async "a failure of llc shows its message"(tab) {
    await openResult(tab, "crash");
    assert.match(await text(tab, "#reason"), /LLVM ERROR: out of luck/);
    assert.deepEqual(await texts(tab, "dialog svg, dialog .listing, dialog pre"), []);
  },
  async "names stay text"(tab) {
    await openResult(tab, "img");
    assert.match(await text(tab, "dialog h2"), /^<\/script><img src=x onerror=alert\(1\)>/);
    assert.equal(await tab.ask(() => document.images.length), 0);
  },
  async "results of format 1 open"(tab) {
    await tab.visit(`file://${folder}/old.html#result=1`);
    assert.match(await text(tab, "dialog"), /Peak of \d+ vgprs/);
  },
  async "fifty thousand results come a page at a time"(tab) {
    await tab.visit(`file://${folder}/many.html#sort=function&page=500`);
    assert.equal(await text(tab, "#range"), "49901–50000 of 50000");
    assert.equal((await names(tab))[99], "f50000");
  },
};

(async () => {
  const tab = await require("./chromium.js").open(`${folder}/profile`);

  for (const [name, check] of Object.entries(checks)) {
    await tab.resize(1280, 800);
    const failure = await check(tab).then(() => tab.faults.splice(0).join("\n"), error => error.stack);
    console.log(failure ? `FAILED ${name}: ${failure}` : `ok ${name}`);
    process.exitCode ||= failure ? 1 : 0;
  }
  await tab.close();
})();
