/** A span's failure, refusal or cancellation, as far as that span alone shows it. */
export interface SpanError {
  cause: string;
  type: string;
  message: string;
  fingerprint: string;
}
