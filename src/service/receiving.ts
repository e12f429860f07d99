import { type ListenerOptions, listenerOptions, listenHttp } from '../access/listener.ts';
import { listenGrpc } from '../receiver/grpc.ts';
import { handleOtlpHttp } from '../receiver/http.ts';
import { createIntake, type SpanSink } from '../receiver/intake.ts';
import { acceptFor } from './assemble.ts';
import type { Context } from './context.ts';

export interface OtlpUrls {
  grpc: string;
  http: string;
}

export const urlOf = ({ tls, address }: ListenerOptions, port: number): string =>
  `http${tls ? 's' : ''}://${address.authority}:${port}`;

/** Checks the receiver's settings at once, and returns what starts it when there is somewhere to store spans. */
export function prepareReceiver(context: Context): (sink: SpanSink) => Promise<OtlpUrls> {
  const { settings, metrics, log } = context;
  const { requestBytes, pendingBytes } = settings.limits;
  const grpcOptions = listenerOptions('ingest', settings.grpc.listen, settings);
  const httpOptions = listenerOptions('ingest', settings.http.listen, settings);
  const accept = acceptFor(settings);
  return async (sink) => {
    const intake = createIntake({ accept, sink, maxPendingBytes: pendingBytes, metrics, log });
    const http = await listenHttp(handleOtlpHttp(intake, httpOptions.guard, requestBytes), httpOptions);
    const grpc = await listenGrpc(intake, grpcOptions, requestBytes);
    context.onStop(() => Promise.all([grpc.stop(), http.stop()]));
    return { grpc: urlOf(grpcOptions, grpc.port), http: urlOf(httpOptions, http.port) };
  };
}
