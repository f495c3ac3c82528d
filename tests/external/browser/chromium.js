// Drives headless Chromium over its debugging pipe.
"use strict";
const { spawn } = require("child_process");

const KEY_CODES = { Enter: 13, Escape: 27, Tab: 9, " ": 32 };

exports.open = async profile => {
  const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
    `--user-data-dir=${profile}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const child = spawn("chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const waiting = new Map(), faults = [];
  let received = "", nextId = 1, sessionId;

  child.stdio[4].setEncoding("utf8").on("data", text => {
    const parts = (received + text).split("\0");
    received = parts.pop();
    for (const message of parts.map(part => JSON.parse(part))) {
      if (message.method === "Runtime.exceptionThrown")
        faults.push(message.params.exceptionDetails.exception?.description);
      waiting.get(message.id ?? message.method)?.(message.result ?? message);
    }
  });
  const answer = key => new Promise(resolve => waiting.set(key, resolve));
  const send = (method, params = {}) => {
    const id = nextId++;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return answer(id);
  };
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
  await send("Page.enable");
  await send("Runtime.enable");

  // The value of a function in the page, once that has handled what came before.
  const ask = async (question, ...values) => {
    const settled = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))";
    const { result, exceptionDetails } = await send("Runtime.evaluate",
      { expression: `${settled}.then(() => (${question})(...${JSON.stringify(values)}))`, awaitPromise: true, returnByValue: true });
    if (exceptionDetails)
      throw new Error(exceptionDetails.exception.description);
    return result.value;
  };
  const loaded = async action => {
    const done = answer("Page.loadEventFired");
    await action();
    await done;
  };
  return {
    ask, faults,
    visit: async url => {
      await loaded(() => send("Page.navigate", { url: "about:blank" }));
      await loaded(() => send("Page.navigate", { url }));
    },
    reload: () => loaded(() => send("Page.reload")),
    back: () => ask(() => new Promise(done => { addEventListener("hashchange", () => done(), { once: true }); history.back(); })),
    press: async key => {
      const text = { Enter: "\r", " ": " " }[key];
      await send("Input.dispatchKeyEvent", { type: "keyDown", key, text, windowsVirtualKeyCode: KEY_CODES[key] });
      await send("Input.dispatchKeyEvent", { type: "keyUp", key, windowsVirtualKeyCode: KEY_CODES[key] });
    },
    type: text => send("Input.insertText", { text }),
    resize: (width, height) => send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false }),
    prefer: scheme => send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] }),
    screenshot: async () => Buffer.from((await send("Page.captureScreenshot")).data, "base64"),
    close: () => new Promise(done => {
      child.on("exit", done);
      sessionId = undefined;
      send("Browser.close");
    }),
  };
};
