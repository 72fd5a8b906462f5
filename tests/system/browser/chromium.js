// Headless Chromium, and the checks that every page must pass.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

export const DESKTOP = { width: 1360, height: 900 };
export const PHONE = { width: 390, height: 844 };

export function startBrowser() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert(executablePath, 'found no chromium on the PATH; install it, or name the program in CHROMIUM');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * A page with storage of its own; `options` are those of Playwright's newContext. `errors` gathers what the page throws
 * or logs as an error. That includes breaches of its content security policy, and responses of 400 and above.
 */
export async function openPage(browser, options = {}) {
  const context = await browser.newContext({ viewport: DESKTOP, locale: 'en-US', reducedMotion: 'reduce', ...options });
  const errors = [];
  context.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_MS ?? 30_000));
  context.on('weberror', (thrown) => errors.push(thrown.error().stack));
  context.on('console', (message) => {
    if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`);
  });
  return { page: await context.newPage(), errors };
}

/** Fails on any serious or critical finding of axe. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'], preload: false }));
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}: ${failureSummary}`));
  assert.deepEqual(findings, []);
}

export async function assertFitsWidth(page) {
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  assert(excess <= 0, `the page is ${excess} px wider than the window`);
}

/** Saves a picture for people to look at, if SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}
