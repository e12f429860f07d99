import { ByteCache } from '../bytes/byte-cache.ts';
import { type ByteReader, MalformedInput } from '../bytes/byte-reader.ts';
import type { ByteWriter } from '../bytes/byte-writer.ts';
import { Attributes, FIELD_END, KeyLayout, NO_ATTRIBUTES } from '../spans/attributes.ts';
import { eachField } from './envelope.ts';
import { MAX_DEPTH } from './limits.ts';
import { KEY_VALUE, LIST, VALUE } from './tags.ts';

const MAX_PATHS = 50_000;

export const labels = new ByteCache((bytes) => bytes.toString());

/** A sequence of keys, reached from the empty one a key at a time, so finding a span's layout builds no strings. */
interface KeyPath {
  key: string;
  parent: KeyPath | undefined;
  next: Map<string, KeyPath> | undefined;
  layout: KeyLayout | undefined;
}

const noKeys: KeyPath = { key: '', parent: undefined, next: undefined, layout: undefined };
let pathCount = 0;

/** Reads the attribute fields with this tag up to `end`, and writes their values to `values` in stored form. */
export function decodeAttributes(
  reader: ByteReader,
  end: number,
  attributeTag: number,
  values: ByteWriter,
): Attributes {
  let path = noKeys;
  const offsets = [values.length];
  while (reader.position < end) {
    const tag = reader.varint();
    if (tag === attributeTag) {
      path = extend(path, decodeAttribute(reader, reader.contentEnd(end), values));
      values.byte(FIELD_END);
      offsets.push(values.length);
    } else reader.skip(tag, end);
  }
  if (path === noKeys) return NO_ATTRIBUTES;
  path.layout ??= layoutOf(path);
  return new Attributes(path.layout, values.bytes, offsets);
}

/** Writes one attribute's value and returns its key. */
function decodeAttribute(reader: ByteReader, end: number, values: ByteWriter): string {
  let key = '';
  const valueStart = values.length;
  while (reader.position < end) {
    const tag = reader.varint();
    if (tag === KEY_VALUE.key) key = labels.read(reader, reader.contentEnd(end));
    else if (tag === KEY_VALUE.value) {
      values.length = valueStart;
      writeValue(reader, reader.contentEnd(end), values);
    } else reader.skip(tag, end);
  }
  return key;
}

function writeValue(reader: ByteReader, end: number, values: ByteWriter): void {
  const valueStart = values.length;
  while (reader.position < end) {
    const tag = reader.varint();
    values.length = valueStart;
    if (tag === VALUE.stringValue) values.appendFrom(reader, reader.contentEnd(end));
    else values.rawText(fieldText(reader, tag, end, 0));
  }
}

function fieldText(reader: ByteReader, tag: number, end: number, depth: number): string {
  switch (tag) {
    case VALUE.stringValue:
      return reader.text(end);
    case VALUE.intValue:
      return reader.int64Text();
    case VALUE.boolValue:
      return String(reader.varint() !== 0);
    case VALUE.doubleValue:
      return String(reader.view.getFloat64(reader.take(8, end), true));
    case VALUE.bytesValue:
      return reader.text(end, 'base64');
    case VALUE.arrayValue:
      return `[${listJson(reader, reader.contentEnd(end), depth, valueJson)}]`;
    case VALUE.kvlistValue:
      return `{${listJson(reader, reader.contentEnd(end), depth, entryJson)}}`;
    default:
      reader.skip(tag, end);
      return '';
  }
}

function listJson(reader: ByteReader, end: number, depth: number, itemJson: typeof valueJson): string {
  if (depth > MAX_DEPTH) throw new MalformedInput(`values are nested past the limit of ${MAX_DEPTH} levels`);
  const items: string[] = [];
  eachField(reader, end, LIST.values, (itemEnd) => items.push(itemJson(reader, itemEnd, depth + 1)));
  return items.join(',');
}

function valueJson(reader: ByteReader, end: number, depth: number): string {
  let json = 'null';
  while (reader.position < end) {
    const tag = reader.varint();
    const text = fieldText(reader, tag, end, depth);
    const isText = tag === VALUE.stringValue || tag === VALUE.bytesValue;
    json =
      isText || (tag === VALUE.doubleValue && !Number.isFinite(Number(text))) ? JSON.stringify(text) : text || 'null';
  }
  return json;
}

function entryJson(reader: ByteReader, end: number, depth: number): string {
  let key = '';
  let value = 'null';
  while (reader.position < end) {
    const tag = reader.varint();
    if (tag === KEY_VALUE.key) key = reader.text(end);
    else if (tag === KEY_VALUE.value) value = valueJson(reader, reader.contentEnd(end), depth);
    else reader.skip(tag, end);
  }
  return `${JSON.stringify(key)}:${value}`;
}

function extend(path: KeyPath, key: string): KeyPath {
  const known = path.next?.get(key);
  if (known !== undefined) return known;
  const longer: KeyPath = { key, parent: path, next: undefined, layout: undefined };
  path.next ??= new Map();
  path.next.set(key, longer);
  notePaths(1);
  return longer;
}

function layoutOf(path: KeyPath): KeyLayout {
  const keys: string[] = [];
  for (let step = path; step.parent !== undefined; step = step.parent) keys.push(step.key);
  notePaths(keys.length / 4);
  return new KeyLayout(keys.reverse());
}

/** Keys can hold ids, so the paths are forgotten before they fill the heap. */
function notePaths(count: number): void {
  pathCount += count;
  if (pathCount <= MAX_PATHS) return;
  noKeys.next = undefined;
  pathCount = 0;
}
