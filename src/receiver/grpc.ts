import { promisify } from 'node:util';
import {
  Metadata,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptor,
  type ServerUnaryCall,
  type sendUnaryData,
} from '@grpc/grpc-js';
import type { Listener, ListenerOptions } from '../access/listener.ts';
import type { Intake } from './intake.ts';
import { missingKey, REFUSALS, type Refusal, wrongSignal } from './refusal.ts';
import { encodeReceipt, encodeRefusal } from './replies.ts';

const EXPORT_PATH = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
const OTHER_SIGNALS = new Map<string, 'metrics' | 'logs'>([
  ['/opentelemetry.proto.collector.metrics.v1.MetricsService/Export', 'metrics'],
  ['/opentelemetry.proto.collector.logs.v1.LogsService/Export', 'logs'],
]);
const MAX_STREAMS = 128;

/** Bytes pass through, since grpc-js answers INTERNAL, not INVALID_ARGUMENT, when a deserializer throws. */
const asBytes = (bytes: Buffer) => bytes;

export async function listenGrpc(intake: Intake, options: ListenerOptions, maxRequestBytes: number): Promise<Listener> {
  const server = new Server({
    'grpc.max_receive_message_length': maxRequestBytes,
    'grpc.max_concurrent_streams': MAX_STREAMS,
    'grpc.enable_channelz': 0,
    // The default window of 64 KiB makes a large request wait for many round trips.
    'grpc-node.flow_control_window': 4 << 20,
    interceptors: [checkBeforeReading(intake, options)],
  });
  const handle = (call: ServerUnaryCall<Buffer, Buffer>, reply: sendUnaryData<Buffer>) =>
    intake.receive(call.request, 'protobuf').then(
      (receipt) => reply(null, encodeReceipt(receipt, 'protobuf')),
      (error) => reply(toStatus(intake.refuse(error))),
    );
  for (const path of [EXPORT_PATH, ...OTHER_SIGNALS.keys()]) server.register(path, handle, asBytes, asBytes, 'unary');

  const { address, tls } = options;
  const credentials = tls
    ? ServerCredentials.createSsl(tls.ca ?? null, [{ cert_chain: tls.cert, private_key: tls.key }], tls.requestCert)
    : ServerCredentials.createInsecure();
  const port = await promisify(server.bindAsync.bind(server))(`${address.authority}:${address.port}`, credentials);
  return { port, stop: promisify(server.tryShutdown.bind(server)) };
}

function checkBeforeReading(intake: Intake, { guard }: ListenerOptions): ServerInterceptor {
  return (method, call) =>
    new ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, next) {
            try {
              const signal = OTHER_SIGNALS.get(method.path);
              if (!guard.acceptsKey(metadata.get('authorization')[0]?.toString())) throw missingKey();
              if (signal) throw wrongSignal(signal);
              intake.checkRoom();
            } catch (error) {
              return call.sendStatus(toStatus(intake.refuse(error)));
            }
            next(metadata);
          },
        }),
    });
}

function toStatus(refusal: Refusal) {
  const metadata = new Metadata();
  metadata.set('grpc-status-details-bin', encodeRefusal(refusal, 'protobuf'));
  return { code: REFUSALS[refusal.kind].grpc, details: refusal.message, metadata };
}
