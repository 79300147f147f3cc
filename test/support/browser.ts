import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium, firefox } from 'playwright-core';
import { afterFile } from './after-file.ts';

const onPath = (...names) =>
  names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);

// The headless shell draws the same pages, and does not build a window's own controls for each of them.
export const executablePath =
  process.env.CHROMIUM ?? onPath('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome');
const firefoxPath = process.env.FIREFOX ?? onPath('firefox-esr', 'firefox');

// Playwright is held at 1.64, because later ones send a command that Debian's Firefox does not know.
// Neither browser can look up a name, so neither can reach anything.
const LAUNCHERS = {
  Chromium: () =>
    chromium.launch({ executablePath, args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'] }),
  Firefox: () =>
    firefox.launch({
      channel: 'moz-firefox',
      executablePath: firefoxPath,
      firefoxUserPrefs: { 'network.dns.disabled': true, 'network.trr.mode': 5 },
    }),
};

/** For `describe.for(BROWSERS)`, with `describe.skipIf(!installed)` inside. */
export const BROWSERS = [
  { browser: 'Chromium', installed: Boolean(executablePath) },
  { browser: 'Firefox', installed: Boolean(firefoxPath) },
];

const launched = new Map();

/** A file in a browser that has no network. `options` are those of a Playwright page. */
export async function openPage(path, { browser = 'Chromium', hash = '', ...options } = {}) {
  if (!launched.has(browser)) {
    const starting = LAUNCHERS[browser]();
    launched.set(browser, starting);
    afterFile.push(async () => launched.delete(browser) && (await starting).close());
  }
  const page = await (await launched.get(browser)).newPage(options);
  await page.goto(pathToFileURL(path).href + hash);
  return page;
}

/** What axe finds wrong with the page as it stands. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`));
}
