import { CLIENT, type Recorder, SERVER } from '../../src/demo/tracing/recorder.ts';
import { agentSessions, upstreamFailure } from './agent-session.ts';
import type { Prose } from './prose.ts';

/** The rows that a piece of traffic must leave behind, besides its spans. */
export interface Rows {
  sessions: number;
  runs: number;
}

export type Player = (recorder: Recorder) => Rows;

export interface Workload {
  player(prose: Prose): Player;
  spansPerRequest: number;
  /** The size of a full run. */
  spans: number;
  /** Spans a second while CPU is measured: a load that both sides keep up with on two cores. */
  rate: number;
}

/** What the OpenTelemetry SDKs put in one request by default. */
export const SDK_BATCH = 512;

const chats = (scale: number) => (prose: Prose) => {
  const sizes = { instructions: 300 * scale, message: 90 * scale, toolOutput: 200 * scale, reply: 260 * scale };
  const play = agentSessions(prose, sizes);
  return identified(play);
};

export const WORKLOADS = {
  agent: { player: chats(1), spansPerRequest: SDK_BATCH, spans: 1_000_000, rate: 10_000 },
  large: { player: chats(11), spansPerRequest: SDK_BATCH, spans: 150_000, rate: 2_000 },
  tiny: { player: () => identified(productActions), spansPerRequest: SDK_BATCH, spans: 2_000_000, rate: 30_000 },
  single: { player: chats(1), spansPerRequest: 1, spans: 90_000, rate: 1_500 },
  web: { player: () => webRequest, spansPerRequest: SDK_BATCH, spans: 1_500_000, rate: 20_000 },
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;

export function identified(play: (recorder: Recorder) => number): Player {
  return (recorder) => {
    recorder.shared['session.id'] = recorder.random.uuid();
    recorder.shared['user.id'] = `user_${recorder.random.int(1, 200_000)}`;
    return { sessions: 1, runs: play(recorder) };
  };
}

const ACTIONS = ['record.view', 'record.edit', 'list.filter', 'list.sort', 'draft.save', 'link.share', 'page.open'];

export function productActions(recorder: Recorder): number {
  for (let actions = recorder.random.int(5, 60); actions > 0; actions--) {
    recorder.span({ name: recorder.random.pick(ACTIONS), ms: 20 });
    recorder.pause(8);
  }
  return 0;
}

const COLLECTIONS = ['orders', 'carts', 'products', 'accounts', 'invoices', 'shipments', 'reviews', 'coupons'];
const BROWSERS = ['Windows NT 10.0; Win64; x64', 'Macintosh; Intel Mac OS X 10_15_7', 'Linux; Android 10; K'];

/** One trace with no session or user id. It makes a session only if it failed. */
export function webRequest(recorder: Recorder): Rows {
  const { random } = recorder;
  const collection = random.pick(COLLECTIONS);
  const method = random.pick(['GET', 'GET', 'GET', 'POST', 'PUT']);
  const route = `/api/${collection}/:id`;
  const failure = random.chance(0.01) ? upstreamFailure(random, collection) : undefined;
  const attributes = {
    'http.request.method': method,
    'http.route': route,
    'http.response.status_code': failure ? 500 : 200,
    'url.scheme': 'https',
    'url.path': `/api/${collection}/${random.hex(8)}`,
    'server.address': 'shop.example.com',
    'client.address': `198.51.100.${random.int(1, 254)}`,
    'network.peer.port': random.int(32_768, 60_999),
    'user_agent.original': `Mozilla/5.0 (${random.pick(BROWSERS)}) AppleWebKit/537.36 Chrome/${random.int(120, 140)}.0`,
  };
  const scope = '@opentelemetry/instrumentation-http';
  recorder.span({ name: `${method} ${route}`, scope, kind: SERVER, attributes, ms: 6, failure }, () => {
    for (let queries = random.int(1, 7); queries > 0; queries--) {
      const table = random.pick(COLLECTIONS);
      recorder.span({
        name: `SELECT ${table}`,
        scope: '@opentelemetry/instrumentation-pg',
        kind: CLIENT,
        ms: 3,
        attributes: {
          'db.system.name': 'postgresql',
          'db.namespace': 'shop',
          'db.query.text': `SELECT * FROM ${table} WHERE ${collection}_id = $1 ORDER BY created_at DESC LIMIT $2`,
          'db.response.returned_rows': random.int(0, 50),
          'server.address': 'db.example.com',
          'server.port': 5432,
        },
      });
    }
  });
  return { sessions: failure ? 1 : 0, runs: 0 };
}
