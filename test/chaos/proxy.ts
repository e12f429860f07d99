import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Defer } from '../../benchmarks/harness/scratch.ts';

/** `request`: ClickHouse has not seen it. `reply`: it has been applied. `failure`: ClickHouse has refused it. */
export type Moment = 'request' | 'reply' | 'failure';

export interface Held {
  /** Lets it go on, even if its sender has died meanwhile. */
  pass(): void;
  /** Breaks the connection. */
  drop(): void;
}

export type Trap = (held: Held) => void;

/** Stands between one processor and ClickHouse. `take` gives the trap, if any, that an insert has walked into. */
export async function startProxy(
  defer: Defer,
  port: number,
  take: (table: string, moment: Moment) => Trap | undefined,
): Promise<number> {
  async function relay(incoming: IncomingMessage, outgoing: ServerResponse) {
    const body = await buffer(incoming);
    const query =
      new URL(incoming.url ?? '', 'http://proxy').searchParams.get('query') ?? body.toString('utf8', 0, 200);
    const table = /^\s*INSERT INTO (\w+)/.exec(query)?.[1];
    const stopAt = (moment: Moment) =>
      new Promise<void>((pass, drop) => {
        const trap = table && take(table, moment);
        return trap ? trap({ pass, drop }) : pass();
      });

    await stopAt('request');
    const { method, url: path, headers } = incoming;
    const forwarded = request({ host: '127.0.0.1', port, method, path, headers }).end(body);
    const reply: IncomingMessage = (
      await once(
        forwarded.on('error', () => {}),
        'response',
      )
    )[0];
    const answer = await buffer(reply);
    await stopAt(reply.statusCode === 200 ? 'reply' : 'failure');
    outgoing.writeHead(reply.statusCode ?? 502, reply.headers).end(answer);
  }

  const server = createServer({ maxHeaderSize: 1 << 20 }, (incoming, outgoing) => {
    relay(incoming, outgoing).catch(() => outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}
