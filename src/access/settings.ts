import { z } from 'zod';
import { flag, list, section } from '../config/values.ts';

const keys = () => list(z.string().regex(/^\S+$/, 'expected a key without spaces'));
const origin = z.url('expected an origin, such as https://app.example.com').transform((url) => new URL(url).origin);

export const accessSettings = {
  ingestKeys: keys().describe('Bearer keys that may send spans. With none, a loopback listener needs no key.'),
  readKeys: keys().describe(
    'Keys that may read the pages and `/mcp`: as a bearer key, or as the password in a browser.',
  ),
  allowUnauthenticated: flag(false).describe('Lets a listener that is not on loopback start without a key.'),
  allowedOrigins: list(origin).describe('Origins whose web pages may send spans over OTLP/HTTP.'),
  allowedHosts: list(z.string()).describe(
    'Host names, besides loopback ones, that reach a loopback listener with no key.',
  ),
  tls: section({
    certFile: z.string().optional().describe('A PEM certificate chain. With `tls.key_file`, every listener uses TLS.'),
    keyFile: z.string().optional().describe("The certificate's private key, as PEM."),
    clientCaFile: z
      .string()
      .optional()
      .describe('Senders of spans must show a certificate signed by this PEM authority.'),
  }),
};

export type AccessSettings = z.output<z.ZodObject<typeof accessSettings>>;
