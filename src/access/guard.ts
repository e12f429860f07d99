import { hash, timingSafeEqual } from 'node:crypto';
import { isLoopback } from './address.ts';

export interface Guard {
  /** Whether an `Authorization` header holds one of the keys, as a bearer key or a Basic password. */
  acceptsKey(authorization: string | undefined): boolean;
  /** Why a request that a web page may have made is refused, if it is. */
  objectionToPage(host: string | undefined, origin: string | undefined): string | undefined;
}

interface GuardOptions {
  keys: readonly string[];
  /** Origins that are let in besides the listener's own. */
  origins: readonly string[];
  /** Names that are let in besides loopback ones; undefined lets in any. */
  hosts: readonly string[] | undefined;
}

/** Digests have one length, so comparing them tells nothing about a key's. */
const digest = (key: string) => hash('sha256', key, 'buffer');

export function createGuard({ keys, origins, hosts }: GuardOptions): Guard {
  const digests = keys.map(digest);
  return {
    acceptsKey(authorization) {
      if (digests.length === 0) return true;
      const offered = digest(offeredKey(authorization ?? ''));
      return digests.filter((known) => timingSafeEqual(known, offered)).length > 0;
    },
    objectionToPage(host = '', origin) {
      // A page can point its own name at 127.0.0.1, and then passes for the same origin.
      const name = host.replace(/:\d+$/, '').toLowerCase();
      if (hosts && !isLoopback(name) && !hosts.includes(name)) {
        return 'this listener answers only to loopback names and those in SPANFOLD_ALLOWED_HOSTS';
      }
      if (origin === undefined || origins.includes(origin) || URL.parse(origin)?.host === host) return undefined;
      return 'pages from other origins are refused; SPANFOLD_ALLOWED_ORIGINS lists those that may send spans';
    },
  };
}

function offeredKey(authorization: string): string {
  const [, scheme = '', credentials = ''] = /^(\w+) +(\S+)$/.exec(authorization) ?? [];
  if (scheme.toLowerCase() === 'bearer') return credentials;
  if (scheme.toLowerCase() !== 'basic') return '';
  const userAndPassword = Buffer.from(credentials, 'base64').toString();
  return userAndPassword.slice(userAndPassword.indexOf(':') + 1);
}
