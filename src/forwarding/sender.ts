import { readFileSync } from 'node:fs';
import protobuf from 'protobufjs';
import type { TargetSettings } from './settings.ts';

/** What came of one request, in the three cases that OTLP tells apart. */
export type Reply =
  | { result: 'accepted'; rejectedSpans: number; cause: string }
  | { result: 'retry'; cause: string; afterMs: number | undefined }
  | { result: 'refused'; cause: string };

export interface Sender {
  /** Sends one `ExportTraceServiceRequest`, once. Never rejects. */
  send(request: Buffer): Promise<Reply>;
  close(): void;
}

const { root } = protobuf.parse(`
  syntax = "proto3";
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
  message Status { string message = 2; repeated Any details = 3; }
  message Any { string type_url = 1; bytes value = 2; }
  message RetryInfo { Duration retry_delay = 1; }
  message Duration { int64 seconds = 1; int32 nanos = 2; }
`);

interface Messages {
  Response: { partialSuccess?: { rejectedSpans?: number; errorMessage?: string } };
  Status: { message?: string; details?: { typeUrl?: string; value?: Uint8Array }[] };
  RetryInfo: { retryDelay?: { seconds?: number; nanos?: number } };
}

/** A body that is not what it should be, such as a proxy's HTML page, reads as an empty message. */
export function decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array = new Uint8Array()): Messages[Name] {
  const type = root.lookupType(name);
  try {
    return type.toObject(type.decode(bytes), { longs: Number });
  } catch {
    return {};
  }
}

export function accepted(response: Uint8Array): Reply {
  const { rejectedSpans = 0, errorMessage = '' } = decode('Response', response).partialSuccess ?? {};
  return { result: 'accepted', rejectedSpans, cause: errorMessage };
}

export function readTlsFiles({ ca_file, cert_file, key_file }: TargetSettings) {
  const read = (path: string | undefined) => (path === undefined ? undefined : readFileSync(path));
  return { ca: read(ca_file), cert: read(cert_file), key: read(key_file) };
}
