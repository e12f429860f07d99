import { z } from 'zod';

export interface Address {
  host: string;
  /** The host as it stands in a URL, where IPv6 has brackets. */
  authority: string;
  port: number;
}

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[\w.-]+):(\d{1,5})$/i;

export const listenAddress = (fallback: string) =>
  z
    .string(`expected HOST:PORT, such as ${fallback}`)
    .transform((text, context): Address => {
      const [, authority = '', port] = HOST_AND_PORT.exec(text) ?? [];
      if (!(Number(port) <= 65_535)) context.addIssue(`expected HOST:PORT, such as ${fallback}`);
      return { host: authority.replace(/^\[|\]$/g, ''), authority, port: Number(port) };
    })
    .prefault(fallback);

export function isLoopback(authority: string): boolean {
  return /^(127(\.\d{1,3}){3}|\[::1\]|([\w-]+\.)*localhost)$/i.test(authority);
}
