import { isUtf8 } from 'node:buffer';
import { ByteCache, hashBytes } from '../bytes/byte-cache.ts';
import { ByteReader, MalformedInput } from '../bytes/byte-reader.ts';
import { ByteWriter } from '../bytes/byte-writer.ts';
import { ID_BYTES, parseId } from '../otlp/ids.ts';
import { type Limits, MAX_DEPTH, MAX_LABEL_BYTES } from '../otlp/limits.ts';
import { type Field, keyValueMessage, type Message } from '../otlp/schema.ts';
import { KEY_VALUE, SPAN, VALUE } from '../otlp/tags.ts';
import { type KeyRule, type Redactor, TEXT_RULE } from '../redaction/index.ts';
import { cutValue } from './cut-value.ts';

const LEAVE_OUT = Buffer.alloc(0);
const SMALLEST_VALUE_LIMIT = 256;
const NO_ROUTE = Number.MAX_SAFE_INTEGER;

interface Key {
  name: string;
  rule: KeyRule;
  /** Of the keys that can choose a partition, the one with the lowest rank does. */
  routeRank: number;
}

/** What chooses a span's partition. */
export interface Route {
  rank: number;
  hash: number;
}

/**
 * Makes a protobuf message safe to store in one pass over its bytes: checked, redacted, valid UTF-8, within the limits,
 * with sound ids and without unknown fields. A message that needs no change is not copied.
 */
export class Cleaner {
  /** After `clean`: what the message's own attributes, or else its trace id, say about its partition. */
  readonly route: Route = { rank: NO_ROUTE, hash: 0 };
  /** After `clean`: whether the message itself has these ids. */
  readonly has = { traceId: false, spanId: false };

  private readonly redactor: Redactor;
  private readonly limits: Limits;
  private readonly keys: ByteCache<Key>;
  private readonly labels: ByteCache<Buffer | undefined>;
  private readonly keyless: Key = { name: '', rule: TEXT_RULE, routeRank: NO_ROUTE };
  private readonly traceRank: number;
  private valueLimit = 0;
  private attributeCount = 0;
  private attributeDepth = 0;

  constructor(redactor: Redactor, limits: Limits, routeKeys: readonly string[]) {
    this.redactor = redactor;
    this.limits = limits;
    this.traceRank = routeKeys.length;
    this.labels = new ByteCache((bytes) => this.text(new ByteReader(bytes), bytes.length, TEXT_RULE, MAX_LABEL_BYTES));
    this.keys = new ByteCache((bytes) => {
      const name = bytes.toString();
      const rank = routeKeys.indexOf(name);
      return { name, rule: redactor.ruleFor(name), routeRank: rank === -1 ? NO_ROUTE : rank };
    });
  }

  /**
   * The cleaned message, or undefined when it is clean as it is. `attributeDepth` is how many messages down
   * its own attributes are.
   */
  clean(message: Message, reader: ByteReader, end: number, maxBytes: number, attributeDepth = 0): Buffer | undefined {
    const start = reader.position;
    this.attributeDepth = attributeDepth;
    for (this.valueLimit = this.limits.valueBytes; ; this.valueLimit >>= 2) {
      reader.position = start;
      this.route.rank = NO_ROUTE;
      this.has.traceId = this.has.spanId = false;
      this.attributeCount = 0;
      const cleaned = this.message(message, reader, end, this.keyless, 0);
      if ((cleaned?.length ?? end - start) <= maxBytes) return cleaned;
      if (this.valueLimit <= SMALLEST_VALUE_LIMIT) {
        throw new MalformedInput(
          `larger than the limit of ${maxBytes} bytes even with its values cut (limits.span_bytes)`,
        );
      }
    }
  }

  private message(message: Message, reader: ByteReader, end: number, key: Key, depth: number): Buffer | undefined {
    if (depth > MAX_DEPTH) throw new MalformedInput(`values are nested past the limit of ${MAX_DEPTH} levels`);
    let rewritten: ByteWriter | undefined;
    let copiedTo = reader.position;
    while (reader.position < end) {
      const fieldStart = reader.position;
      const tag = reader.varint();
      const replacement = this.field(message.byTag[tag], tag, reader, end, key, depth);
      if (replacement === undefined) continue;
      rewritten ??= new ByteWriter(end - copiedTo - (reader.position - fieldStart) + replacement.length + 64);
      rewritten.append(reader.bytes, copiedTo, fieldStart);
      copiedTo = reader.position;
      if (replacement === LEAVE_OUT) continue;
      // What replaces a number is text.
      rewritten.varint(tag === VALUE.intValue || tag === VALUE.doubleValue ? VALUE.stringValue : tag);
      rewritten.content(replacement);
    }
    rewritten?.append(reader.bytes, copiedTo, end);
    return rewritten?.written();
  }

  /** Steps over one field and returns its new content, if it needs any. */
  private field(field: Field | undefined, tag: number, reader: ByteReader, end: number, key: Key, depth: number) {
    switch (field?.kind) {
      case 'attribute':
        return this.attribute(reader, reader.contentEnd(end), key, depth);
      case 'message':
        return this.message(field.message as Message, reader, reader.contentEnd(end), key, depth + 1);
      case 'text': {
        const textEnd = reader.contentEnd(end);
        if (key.routeRank < this.route.rank) this.routeBy(key.routeRank, reader, textEnd, depth - 2);
        return this.text(reader, textEnd, key.rule, this.valueLimit);
      }
      case 'label':
        return this.labels.read(reader, reader.contentEnd(end));
      case 'traceId':
      case 'spanId':
        return this.id(field.kind, tag, reader, reader.contentEnd(end), depth);
      case 'bytes':
        return this.binary(reader, reader.contentEnd(end), key.rule);
      case 'int':
      case 'double':
        if (key.rule.coversNumbers || key.routeRank < this.route.rank) return this.number(tag, reader, end, key, depth);
    }
    reader.skip(tag, end);
    return field === undefined ? LEAVE_OUT : undefined;
  }

  private attribute(reader: ByteReader, end: number, outer: Key, depth: number): Buffer | undefined {
    if (++this.attributeCount > this.limits.attributes) {
      throw new MalformedInput(`more than the limit of ${this.limits.attributes} attributes (limits.attributes)`);
    }
    const start = reader.position;
    let key = this.keyless;
    while (reader.position < end) {
      const tag = reader.varint();
      if (tag === KEY_VALUE.key) key = this.keys.read(reader, reader.contentEnd(end));
      else reader.skip(tag, end);
    }
    if (outer.rule.ruleForNested !== undefined) key = { ...key, rule: outer.rule.ruleForNested(key.name) };
    reader.position = start;
    return this.message(keyValueMessage, reader, end, key, depth + 1);
  }

  private text(reader: ByteReader, end: number, rule: KeyRule, limit: number): Buffer | undefined {
    const { bytes, position: start } = reader;
    reader.position = end;
    const repaired = isValidText(reader, start, end) ? undefined : Buffer.from(bytes.toString('utf8', start, end));
    const changed =
      repaired === undefined
        ? this.redactor.redact(bytes, start, end, rule)
        : (this.redactor.redact(repaired, 0, repaired.length, rule) ?? repaired);
    if ((changed?.length ?? end - start) <= limit) return changed;
    return cutValue(changed ?? bytes.subarray(start, end), limit);
  }

  private binary(reader: ByteReader, end: number, rule: KeyRule): Buffer | undefined {
    const start = reader.position;
    reader.position = end;
    if (end - start > this.valueLimit) return Buffer.from(`[spanfold: ${end - start} bytes cut]`);
    return this.redactor.redact(reader.bytes, start, end, rule);
  }

  private number(tag: number, reader: ByteReader, end: number, key: Key, depth: number): Buffer | undefined {
    const text = tag === VALUE.intValue ? reader.int64Text() : String(reader.view.getFloat64(reader.take(8), true));
    reader.take(0, end);
    const bytes = Buffer.from(text);
    if (key.routeRank < this.route.rank) this.routeBy(key.routeRank, new ByteReader(bytes), bytes.length, depth - 2);
    return key.rule.coversNumbers ? this.redactor.redact(bytes, 0, bytes.length, key.rule) : undefined;
  }

  private id(kind: 'traceId' | 'spanId', tag: number, reader: ByteReader, end: number, depth: number) {
    const { position: start } = reader;
    const size = ID_BYTES[kind];
    const asText = end - start === size ? undefined : parseId(reader.bytes.toString('latin1', start, end), size);
    const id = asText === undefined ? reader : new ByteReader(asText);
    const idEnd = asText?.length ?? end;
    const sound = idEnd - id.position === size && hasByteAbove(0, id.bytes, id.position, idEnd);
    if (sound && depth === 0 && tag !== SPAN.parentSpanId) {
      this.has[kind] = true;
      if (kind === 'traceId' && this.traceRank < this.route.rank) this.routeBy(this.traceRank, id, idEnd, depth);
    }
    reader.position = end;
    return sound || (start === end && tag === SPAN.parentSpanId) ? asText : LEAVE_OUT;
  }

  private routeBy(rank: number, reader: ByteReader, end: number, depth: number): void {
    const isBlank = !hasByteAbove(0x20, reader.bytes, reader.position, end);
    if (depth !== this.attributeDepth || isBlank) return;
    this.route.rank = rank;
    this.route.hash = hashBytes(reader.view, reader.position, end);
  }
}

function hasByteAbove(floor: number, bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if ((bytes[at] as number) > floor) return true;
  return false;
}

/** Most values are short and ASCII, and for those a loop beats a call into the runtime. */
function isValidText({ bytes, view }: ByteReader, start: number, end: number): boolean {
  if (end - start < 200) {
    let bits = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) bits |= view.getInt32(at, true);
    for (; at < end; at++) bits |= bytes[at] as number;
    if ((bits & 0x80808080) === 0) return true;
  }
  return isUtf8(new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start));
}
