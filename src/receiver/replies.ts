import { ByteWriter } from '../bytes/byte-writer.ts';
import type { Encoding } from './accept.ts';
import { REFUSALS, RETRY_SECONDS, type Refusal } from './refusal.ts';

const EMPTY = { protobuf: Buffer.alloc(0), json: Buffer.from('{}') };

export interface Receipt {
  rejected: number;
  cause: string;
}

/** An `ExportTraceServiceResponse`. */
export function encodeReceipt({ rejected, cause }: Receipt, encoding: Encoding): Buffer {
  if (rejected === 0) return EMPTY[encoding];
  const errorMessage = `${rejected} ${rejected === 1 ? 'span was' : 'spans were'} rejected; the first because: ${cause}`;
  if (encoding === 'protobuf') return message(message(rejected, errorMessage));
  return Buffer.from(JSON.stringify({ partialSuccess: { rejectedSpans: String(rejected), errorMessage } }));
}

/** A `google.rpc.Status`, with a `RetryInfo` when the sender should try again. */
export function encodeRefusal(refusal: Refusal, encoding: Encoding): Buffer {
  const code = REFUSALS[refusal.kind].grpc;
  if (encoding === 'json') return Buffer.from(JSON.stringify({ code, message: refusal.message }));
  if (refusal.kind !== 'unavailable') return message(code, refusal.message);
  return message(
    code,
    refusal.message,
    message('type.googleapis.com/google.rpc.RetryInfo', message(message(RETRY_SECONDS))),
  );
}

/** A protobuf message whose fields are numbered 1, 2, 3. */
function message(...fields: (number | string | Buffer)[]): Buffer {
  const writer = new ByteWriter();
  fields.forEach((field, index) => {
    writer.byte(((index + 1) << 3) | (typeof field === 'number' ? 0 : 2));
    if (typeof field === 'number') writer.varint(field);
    else writer.content(Buffer.from(field));
  });
  return writer.written();
}
