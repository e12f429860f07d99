import { randomBytes } from 'node:crypto';
import { joined } from '../../analysis/trajectory/format.ts';
import { Panel } from '../parts/panel.tsx';

function testRequest(): string {
  const now = `${Date.now()}000000`;
  const span = {
    traceId: randomBytes(16).toString('hex'),
    spanId: randomBytes(8).toString('hex'),
    name: 'hello',
    startTimeUnixNano: now,
    endTimeUnixNano: now,
    attributes: [{ key: 'session.id', value: { stringValue: 'test-session' } }],
  };
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] });
}

export function HowToSend({ otlpUrl, needsKey }: { otlpUrl: string; needsKey: boolean }) {
  const variables = joined(
    '\n',
    `export OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=${otlpUrl}/v1/traces`,
    'export OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf',
    needsKey && 'export OTEL_EXPORTER_OTLP_TRACES_HEADERS="Authorization=Bearer%20$INGEST_KEY"',
  );
  const curl = joined(
    ' \\\n  ',
    `curl ${otlpUrl}/v1/traces`,
    "-H 'content-type: application/json'",
    needsKey && '-H "authorization: Bearer $INGEST_KEY"',
    `-d '${testRequest()}'`,
  );
  return (
    <Panel title="Send spans">
      <div class="padded stack">
        <p>
          Point your app's OpenTelemetry SDK here, and put a <code>session.id</code> attribute on its spans.
          {needsKey && ' INGEST_KEY is one of the keys in SPANFOLD_INGEST_KEYS.'}
        </p>
        <pre class="command">{variables}</pre>
        <p>Check the connection with one span:</p>
        <pre class="command">{curl}</pre>
        <p>Or load sample traffic, or your own OTLP files, with the same settings as this service:</p>
        <pre>{'spanfold demo\nspanfold import traces.jsonl'}</pre>
      </div>
    </Panel>
  );
}
