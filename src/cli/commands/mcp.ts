import { finished } from 'node:stream/promises';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Settings } from '../../config/settings.ts';
import { createMcpServer } from '../../mcp/server.ts';
import { createLog } from '../../service/log.ts';
import { withStore } from '../with-store.ts';

/** Serves until the client closes standard input. */
export function mcp(settings: Settings): Promise<void> {
  const log = createLog(settings.logLevel);
  return withStore(settings, async (store) => {
    const server = serveStdio(() => createMcpServer(store, settings, log));
    await finished(process.stdin);
    await server.close();
  });
}
