import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const saying = (content) => (response) => response.end(JSON.stringify({ choices: [{ message: { content } }] }));
export const answering = (answer) => saying(JSON.stringify(answer));

/** A chat completions API on loopback, for the length of one test. */
export async function mockEndpoint(respond) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await json(request) });
    respond(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1/`, requests };
}
