import { NoAnswer, Refusal } from './orderly.js';

const REFRESH_MS = 1000;

/**
 * The gateway answers for SKUs and sales from its cache, so every visitor can afford to ask.
 * @param {() => Promise<void>} refresh
 */
export async function keepFresh(refresh) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS * (0.5 + Math.random() / 2)));
    try {
      await refresh();
    } catch (error) {
      if (!(error instanceof NoAnswer || error instanceof Refusal)) throw error;
    }
  }
}
