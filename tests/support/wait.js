import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Asks until the answer is truthy or the time is up, and returns the last answer. */
export async function comesTrue(ask, timeoutMs, everyMs = 50) {
  for (const giveUpAt = Date.now() + timeoutMs; ; await sleep(everyMs)) {
    const answer = await ask();
    if (answer || Date.now() > giveUpAt) return answer;
  }
}

/** The same, but throws when the time is up. `what` completes "until". */
export async function eventually(what, ask, timeoutMs = 60_000, everyMs = 50) {
  const answer = await comesTrue(ask, timeoutMs, everyMs);
  if (!answer) throw new Error(`waited ${timeoutMs} ms in vain until ${what}`);
  return answer;
}
