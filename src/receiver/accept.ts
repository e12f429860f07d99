import { ByteCache } from '../bytes/byte-cache.ts';
import { ByteReader, MalformedInput } from '../bytes/byte-reader.ts';
import { type EncodedSpan, visitSpans } from '../otlp/envelope.ts';
import { protobufFromJson } from '../otlp/from-json.ts';
import type { Limits } from '../otlp/limits.ts';
import { type Message, resourceSpansMessage, scopeSpansMessage, spanMessage } from '../otlp/schema.ts';
import type { Redactor } from '../redaction/index.ts';
import { Cleaner, type Route } from './cleaner.ts';

/** A resource or a scope may take this share of `limits.span_bytes`, on top of the span itself. */
export const HEADER_SHARE = 1 / 16;

export type Encoding = 'protobuf' | 'json';

export interface AcceptedSpan extends EncodedSpan {
  /** A hash of the span's own session id, else its chat id, else its trace id. */
  route: number;
}

export interface AcceptedRequest {
  spans: AcceptedSpan[];
  rejected: number;
  /** Why the first rejected span was. */
  cause: string;
}

/** Throws `MalformedInput` only when the request as a whole cannot be read. */
export type Accept = (body: Buffer, encoding: Encoding) => AcceptedRequest;

type Header = { bytes: Buffer; route: Route } | MalformedInput;

/** The one way in: live requests and imported files are checked and redacted here. */
export function createAccept(redactor: Redactor, limits: Limits, routeKeys: readonly string[]): Accept {
  const cleaner = new Cleaner(redactor, limits, routeKeys);
  const headers = (message: Message) =>
    new ByteCache<Header>((bytes) => {
      try {
        const cleaned = cleaner.clean(message, new ByteReader(bytes), bytes.length, limits.spanBytes * HEADER_SHARE, 1);
        return { bytes: cleaned ?? bytes, route: { ...cleaner.route } };
      } catch (error) {
        return asMalformed(error);
      }
    });
  const resources = headers(resourceSpansMessage);
  const scopes = headers(scopeSpansMessage);

  function acceptSpan(resource: Header, scope: Header, reader: ByteReader, end: number): AcceptedSpan | string {
    if (resource instanceof MalformedInput) return `its resource: ${resource.message}`;
    if (scope instanceof MalformedInput) return `its scope: ${scope.message}`;
    if (reader.position === end) return 'it is empty';
    const start = reader.position;
    try {
      const cleaned = cleaner.clean(spanMessage, reader, end, limits.spanBytes);
      if (!cleaner.has.traceId) return 'its trace id must be 16 bytes and not all zero';
      if (!cleaner.has.spanId) return 'its span id must be 8 bytes and not all zero';
      return {
        resource: resource.bytes,
        scope: scope.bytes,
        bytes: cleaned ?? reader.bytes,
        start: cleaned ? 0 : start,
        end: cleaned ? cleaned.length : end,
        route: resource.route.rank < cleaner.route.rank ? resource.route.hash : cleaner.route.hash,
      };
    } catch (error) {
      return asMalformed(error).message;
    }
  }

  return (body, encoding) => {
    const { protobuf, rejections } =
      encoding === 'json' ? protobufFromJson(new TextDecoder().decode(body)) : { protobuf: body, rejections: [] };
    const accepted: AcceptedRequest = { spans: [], rejected: rejections.length, cause: rejections[0] ?? '' };
    visitSpans(protobuf, {
      resources,
      scopes,
      enter: (resource, scope) => (reader, end) => {
        const span = acceptSpan(resource, scope, reader, end);
        if (typeof span !== 'string') accepted.spans.push(span);
        else if (accepted.rejected++ === 0) accepted.cause = span;
      },
    });
    return accepted;
  };
}

function asMalformed(error: unknown): MalformedInput {
  if (error instanceof MalformedInput) return error;
  throw error;
}
