import { MalformedInput } from '../bytes/byte-reader.ts';
import { ByteWriter } from '../bytes/byte-writer.ts';
import { writeInstant } from '../bytes/instant.ts';
import { ID_BYTES, parseId } from './ids.ts';
import { MAX_DEPTH } from './limits.ts';
import { type Field, type Message, requestMessage, spanMessage } from './schema.ts';

const ENUM_VALUES = new Map<unknown, number>([
  ...['UNSPECIFIED', 'INTERNAL', 'SERVER', 'CLIENT', 'PRODUCER', 'CONSUMER'].map(
    (name, value) => [`SPAN_KIND_${name}`, value] as const,
  ),
  ...['UNSET', 'OK', 'ERROR'].map((name, value) => [`STATUS_CODE_${name}`, value] as const),
]);

/** A 64-bit field written as a bare number, which `JSON.parse` would round. Inside a string its quotes are escaped. */
const LONG_NUMBER = /((?:Nano|_nano|"intValue|"int_value)"\s*:\s*)(-?\d{16,})(?=\s*[,}])/g;

export interface ConvertedRequest {
  protobuf: Buffer;
  /** One cause for each span that could not be read and was left out. */
  rejections: string[];
}

/** Turns an OTLP/JSON request into protobuf, so that everything after this reads one format. */
export function protobufFromJson(text: string): ConvertedRequest {
  const request = parse(text);
  if (!isObject(request)) throw new MalformedInput('expected a JSON object with resourceSpans');
  const converter = new Converter(text.length);
  converter.message(requestMessage, request, 0);
  return { protobuf: converter.writer.written(), rejections: converter.rejections };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.replace(LONG_NUMBER, '$1"$2"'));
  } catch (error) {
    // V8 quotes the text around the fault, which is not yet redacted.
    const cause = (error as Error).message.replace(/(, (\.\.\.)?|^)".*is not valid JSON$/s, '');
    throw new MalformedInput(`invalid JSON${cause && `: ${cause}`}`);
  }
}

class Converter {
  readonly writer: ByteWriter;
  readonly rejections: string[] = [];

  constructor(capacity: number) {
    this.writer = new ByteWriter(capacity);
  }

  message(message: Message, object: Record<string, unknown>, depth: number): void {
    if (depth > MAX_DEPTH) throw new MalformedInput(`values are nested past the limit of ${MAX_DEPTH} levels`);
    for (const name in object) {
      const field = message.byName.get(name);
      const value = object[name];
      if (field === undefined || value === null) continue;
      if (!field.repeated) this.field(field, value, depth);
      else if (!Array.isArray(value)) throw wrongType(field, 'an array');
      else if (field.message === spanMessage) for (const span of value) this.span(field, span);
      else for (const item of value) this.field(field, item ?? {}, depth);
    }
  }

  private span(field: Field, span: unknown): void {
    const start = this.writer.length;
    try {
      this.field(field, span, -1);
    } catch (error) {
      if (!(error instanceof MalformedInput)) throw error;
      this.writer.length = start;
      this.rejections.push(error.message);
    }
  }

  private field(field: Field, value: unknown, depth: number): void {
    const { writer } = this;
    writer.varint(field.tag);
    if (field.message === undefined) {
      writeScalar(writer, field, value);
      return;
    }
    if (!isObject(value)) throw wrongType(field, 'an object');
    const start = writer.open();
    this.message(field.message, value, depth + 1);
    writer.close(start);
  }
}

function writeScalar(writer: ByteWriter, field: Field, value: unknown): void {
  switch (field.kind) {
    case 'traceId':
    case 'spanId': {
      const text = toText(field, value);
      // Text that is no id stays as it is, for the one check on ids to refuse.
      writer.content(parseId(text, ID_BYTES[field.kind]) ?? Buffer.from(text && '?'));
      break;
    }
    case 'bytes':
      writer.content(Buffer.from(toText(field, value), 'base64'));
      break;
    case 'enum':
      writer.varint(ENUM_VALUES.get(value) ?? Number(value) >>> 0);
      break;
    case 'count':
      writer.varint(Number(value) >>> 0);
      break;
    case 'flags':
      writer.uint32(Number(value) >>> 0);
      break;
    case 'bool':
      writer.byte(value === true || value === 'true' ? 1 : 0);
      break;
    case 'double':
      writer.float64(Number(value));
      break;
    case 'time': {
      const nanos = toUint64(field, value);
      writeInstant(writer, { ms: Number(nanos / 1_000_000n), nanos: Number(nanos % 1_000_000n) });
      break;
    }
    case 'int': {
      let rest = toUint64(field, value);
      for (; rest >= 0x80n; rest >>= 7n) writer.byte(Number(rest & 0x7fn) | 0x80);
      writer.byte(Number(rest));
      break;
    }
    default:
      writer.text(toText(field, value));
  }
}

function toText(field: Field, value: unknown): string {
  if (typeof value === 'object') throw wrongType(field, 'a string');
  return String(value);
}

/** Takes a string, a number, or the `{low, high}` object that an old JavaScript exporter sent. */
function toUint64(field: Field, value: unknown): bigint {
  if (isObject(value)) return (BigInt(Number(value.high) >>> 0) << 32n) | BigInt(Number(value.low) >>> 0);
  if (typeof value === 'string' && /^-?\d{1,20}$/.test(value)) return BigInt.asUintN(64, BigInt(value));
  if (!Number.isFinite(Number(value))) throw wrongType(field, 'a whole number');
  return BigInt.asUintN(64, BigInt(Math.trunc(Number(value))));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function wrongType(field: Field, expected: string): MalformedInput {
  return new MalformedInput(`${field.name} must be ${expected}`);
}
