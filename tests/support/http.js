// Plain HTTP. `fetch` takes too much of the processor for a load.
import http from 'node:http';
import https from 'node:https';

const IDLE_TIMEOUT_MS = 10_000;
const sharedAgent = new http.Agent({ keepAlive: true, maxFreeSockets: 1024, timeout: IDLE_TIMEOUT_MS });

/** One request. Both bodies are JSON, or the answer's is text. Status 0 is no answer. */
export function call(url, { method = 'GET', headers, body, timeoutMs = 15_000, agent = sharedAgent, signal } = {}) {
  return new Promise((resolve) => {
    const fail = () => resolve({ status: 0 });
    const request = (agent instanceof https.Agent ? https : http).request(
      url,
      { method, headers, agent, signal, timeout: timeoutMs },
      (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk));
        response.on('error', fail);
        response.on('end', () => {
          const text = Buffer.concat(chunks).toString();
          const isJson = response.headers['content-type']?.includes('json');
          resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text });
        });
      },
    );
    request.on('timeout', () => request.destroy()).on('error', fail);
    if (body) request.setHeader('content-type', 'application/json');
    request.end(body && JSON.stringify(body));
  });
}

/** A probe of whether that address answers with 200. */
export const answers = (url) => async () => (await call(url)).status === 200;
