import { createMcpHandler } from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import type { Logger } from 'pino';
import type { Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';
import { createMcpServer } from './server.ts';

/** Streamable HTTP at `/mcp`. It keeps no session, so any replica can answer. The caller checks the key, Host and Origin. */
export function mcpApp(store: Store, settings: Settings, log: Logger): Hono {
  const handler = createMcpHandler(() => createMcpServer(store, settings, log));
  return new Hono().all('/mcp', (c) => handler.fetch(c.req.raw));
}
