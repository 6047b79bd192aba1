// A headless browser, for the tests and for the README's picture. $RIGBAKE_BROWSER is chromium, by default, or firefox.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const PROGRAM = process.env.RIGBAKE ?? join(PROJECT, "build/bin/rigbake");

function findBrowser(variable, ...names) {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find((file) => existsSync(file));
  if (!path) throw new Error(`${names[0]} was not found; install it, or set ${variable} to its path`);
  return path;
}

/** Firefox is the system's own, driven over WebDriver BiDi. Even headless, it has no WebGL without an X display. */
export function launch() {
  if (process.env.RIGBAKE_BROWSER === "firefox") {
    const executablePath = findBrowser("FIREFOX", "firefox-esr", "firefox");
    // Playwright hears of no page that comes out of the cache for Back.
    const firefoxUserPrefs = { "webgl.force-enabled": true, "browser.sessionhistory.max_total_viewers": 0 };
    return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs, timeout: 0 });
  }
  const executablePath = findBrowser("CHROMIUM", "chromium");
  return chromium.launch({ executablePath, args: ["--disable-quic", "--enable-unsafe-swiftshader"], timeout: 0 });
}

/** Waits until what was asked of the page has been drawn. */
export function settle(page) {
  return page.evaluate(
    () => new Promise((done) => window.requestAnimationFrame(() => window.requestAnimationFrame(done))),
  );
}
