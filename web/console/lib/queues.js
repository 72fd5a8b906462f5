// What waits for a person, as the navigation and the live view count it.
import { get } from './api.js';
import { may } from './session.js';

/** @typedef {'payments' | 'refunds' | 'findings' | 'deadLetters'} QueueName */

const COUNT_UP_TO = 20;

export const QUEUES = {
  payments: { route: 'exceptions', query: { status: 'open', source: 'payments' } },
  refunds: { route: 'orders', query: { refund_request: 'open' } },
  findings: { route: 'exceptions', query: { status: 'open', source: 'reconciliation' } },
};

/** Each order database has dead letters of its own. The live view names them; asking it for the future leaves out the rest. */
async function findDeadLetterServices() {
  /** @type {import('./types.js').Live} */
  const live = await get('live', { after: '9999-01-01T00:00:00Z' });
  return [...new Set(['orders', ...live.order_databases.map(({ name }) => name), 'inventory', 'payment', 'timeout'])];
}

/** The newest of each service. One that is down must not hide the dead letters of the others. */
export async function readDeadLetters() {
  const services = await findDeadLetterServices();
  const answers = await Promise.allSettled(
    services.map((service) => get('dead-letters', { service, limit: COUNT_UP_TO })),
  );
  /** @type {import('./types.js').Page<import('./types.js').DeadLetter>[]} */
  const pages = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  return {
    data: pages.flatMap(({ data }) => data).sort((a, b) => b.created_at.localeCompare(a.created_at)),
    hasMore: pages.some(({ next_cursor }) => next_cursor),
    silent: services.filter((_, index) => answers[index].status === 'rejected'),
  };
}

/** As last counted. `hasMore` says that some queue is longer than its count. */
export const waiting = { payments: 0, refunds: 0, findings: 0, deadLetters: 0, hasMore: false };

/** A queue that cannot be read keeps its last count. Its own page shows the error. */
export async function countWaiting() {
  let hasMore = false;
  const counts = Object.entries(QUEUES).map(async ([name, { route, query }]) => {
    const page = await get(route, { ...query, limit: COUNT_UP_TO });
    waiting[/** @type {QueueName} */ (name)] = page.data.length;
    hasMore ||= Boolean(page.next_cursor);
  });
  const reading = may('operate') ? readDeadLetters().catch(() => null) : null;
  const [deadLetters] = await Promise.all([reading, Promise.allSettled(counts)]);
  waiting.deadLetters = deadLetters?.data.length ?? 0;
  waiting.hasMore = hasMore || Boolean(deadLetters?.hasMore);
}
