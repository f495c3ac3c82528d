// The page's whole state is in its address, so that any view can be reloaded, sent or gone back to.

const NO_VIEW = { filter: "", verdict: "", cause: "", sort: "", reversed: "", order: "", page: "", result: "", at: "" };
/** @typedef {typeof NO_VIEW} View */

/** @type {() => View} */
function currentView() {
  return { ...NO_VIEW, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** @type {(view: Partial<View>) => string} */
function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

/** @type {(changes: Partial<View>, replaces?: boolean) => void} */
function go(changes, replaces = false) {
  history[replaces ? "replaceState" : "pushState"](null, "", addressOf({ ...currentView(), ...changes }));
  render();
}

/** What is drawn now, so that a change leaves the rest, and the reader's place in it, alone. */
const drawn = { table: "", result: "" };

function render() {
  const view = currentView(), tableView = { ...view, result: "", at: "" };
  const result = results.find(each => String(each.id) === view.result), left = drawn.result;

  if (drawn.table !== addressOf(tableView))
    showTable(tableView);
  drawn.table = addressOf(tableView);
  drawn.result = result ? view.result : "";
  if (drawn.result !== left) {
    /** @type {HTMLDialogElement} */ (byId("detail")).close();
    if (result)
      showDetail(result);
    else
      document.getElementById(`result-${left}`)?.focus({ preventScroll: true });
  }
  if (result)
    chooseInstruction(view.at);
}

showOverview();
buildTable();
byId("close").onclick = () => go({ result: "", at: "" });
byId("detail").addEventListener("cancel", event => {
  event.preventDefault();
  go({ result: "", at: "" });
});
for (const id of ["counts", "causes"])
  byId(id).addEventListener("click", event => {
    if (event.target instanceof Element && event.target.closest("a"))
      setTimeout(() => byId("results").scrollIntoView());
  });
addEventListener("hashchange", render);
render();
