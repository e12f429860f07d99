import { settingsSchema } from '../../src/config/settings.ts';
import { decodeRequest } from '../../src/otlp/decode.ts';
import { encodeRequest } from '../../src/otlp/envelope.ts';
import { acceptFor } from '../../src/service/assemble.ts';

/** What a processor would read after a receiver with these settings. An object is sent as JSON, bytes as protobuf. */
export function receiverWith(settings = {}) {
  const accept = acceptFor(settingsSchema.parse({ redaction: { key: 'test' }, ...settings }));
  return (body) => {
    const json = typeof body === 'string' ? body : Buffer.isBuffer(body) ? undefined : JSON.stringify(body);
    const accepted = json === undefined ? accept(body, 'protobuf') : accept(Buffer.from(json), 'json');
    const record = encodeRequest(accepted.spans);
    return { ...accepted, routes: accepted.spans.map((span) => span.route), record, spans: decodeRequest(record) };
  };
}
