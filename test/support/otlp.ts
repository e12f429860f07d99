import { decodeRequest } from '../../src/otlp/decode.ts';
import { protobufFromJson } from '../../src/otlp/from-json.ts';

/** The spans of OTLP/JSON requests, one request a line, as the dialects see them. Nothing is redacted. */
export function readRawSpans(jsonLines: string) {
  return jsonLines
    .split('\n')
    .filter((line) => line.trim())
    .flatMap((line) => decodeRequest(protobufFromJson(line).protobuf));
}
