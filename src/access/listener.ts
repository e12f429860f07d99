import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { type Address, isLoopback } from './address.ts';
import { createGuard, type Guard } from './guard.ts';
import type { AccessSettings } from './settings.ts';

/** Longer than senders keep an idle connection, so that they close it and no request meets a closing one. */
const KEEP_ALIVE_MS = 100_000;

export interface Listener {
  port: number;
  /** Stops taking requests, and resolves when those under way are answered. */
  stop(): Promise<void>;
}

export interface ListenerOptions {
  address: Address;
  guard: Guard;
  tls: { cert: Buffer; key: Buffer; ca: Buffer | undefined; requestCert: boolean } | undefined;
}

/** `status` is health and metrics alone, which hold no users' data. */
export type Purpose = 'ingest' | 'read' | 'status';

/** Who may reach a listener. Throws when that would be everyone on the network. */
export function listenerOptions(purpose: Purpose, address: Address, access: AccessSettings): ListenerOptions {
  const tls = readTls(access.tls, purpose === 'ingest');
  const keys = purpose === 'ingest' ? access.ingestKeys : access.readKeys;
  const isOpen = keys.length === 0 && !tls?.requestCert;
  const isLocal = isLoopback(address.authority);
  if (isOpen && !isLocal && purpose !== 'status' && !access.allowUnauthenticated) {
    throw new Error(
      `${address.authority}:${address.port} is not on loopback and has no key: set SPANFOLD_${purpose.toUpperCase()}_KEYS, or SPANFOLD_ALLOW_UNAUTHENTICATED=true to let anyone in`,
    );
  }
  const origins = purpose === 'ingest' ? access.allowedOrigins : [];
  return {
    address,
    tls,
    guard: createGuard({ keys, origins, hosts: isOpen && isLocal ? access.allowedHosts : undefined }),
  };
}

function readTls({ certFile, keyFile, clientCaFile }: AccessSettings['tls'], checksClients: boolean) {
  if (!certFile && !keyFile && !clientCaFile) return undefined;
  if (!certFile || !keyFile) throw new Error('TLS needs both SPANFOLD_TLS_CERT_FILE and SPANFOLD_TLS_KEY_FILE');
  const ca = checksClients && clientCaFile ? readFileSync(clientCaFile) : undefined;
  return { cert: readFileSync(certFile), key: readFileSync(keyFile), ca, requestCert: ca !== undefined };
}

export async function listenHttp(handle: http.RequestListener, { address, tls }: ListenerOptions): Promise<Listener> {
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  await once(server.listen(address.port, address.host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      // `close` ends only the connections that are idle at that moment.
      const closing = setInterval(() => server.closeIdleConnections(), 50);
      await promisify(server.close.bind(server))();
      clearInterval(closing);
    },
  };
}
