// A webhook's endpoint that only counts. It prints its URL, and answers a GET with the number of events so far.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

let events = 0;
const server = createServer(async (request, response) => {
  const body = await buffer(request);
  for (let at = body.indexOf('"type":'); at >= 0; at = body.indexOf('"type":', at + 1)) events++;
  response.end(request.method === 'GET' ? String(events) : '');
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
