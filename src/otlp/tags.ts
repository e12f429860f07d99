import { WireType } from '../bytes/byte-reader.ts';

/** The protobuf tags of `opentelemetry/proto/trace/v1/trace.proto` and the messages that it uses. */

const tag = (wireType: number) => (field: number) => (field << 3) | wireType;
const varint = tag(WireType.varint);
const fixed32 = tag(WireType.fixed32);
const fixed64 = tag(WireType.fixed64);
const delimited = tag(WireType.delimited);

export const REQUEST = { resourceSpans: delimited(1) };
export const RESOURCE_SPANS = { resource: delimited(1), scopeSpans: delimited(2), schemaUrl: delimited(3) };
export const RESOURCE = { attributes: delimited(1), droppedAttributesCount: varint(2) };
export const SCOPE_SPANS = { scope: delimited(1), spans: delimited(2), schemaUrl: delimited(3) };
export const SCOPE = {
  name: delimited(1),
  version: delimited(2),
  attributes: delimited(3),
  droppedAttributesCount: varint(4),
};
export const SPAN = {
  traceId: delimited(1),
  spanId: delimited(2),
  traceState: delimited(3),
  parentSpanId: delimited(4),
  name: delimited(5),
  kind: varint(6),
  startTimeUnixNano: fixed64(7),
  endTimeUnixNano: fixed64(8),
  attributes: delimited(9),
  droppedAttributesCount: varint(10),
  events: delimited(11),
  droppedEventsCount: varint(12),
  links: delimited(13),
  droppedLinksCount: varint(14),
  status: delimited(15),
  flags: fixed32(16),
};
export const EVENT = {
  timeUnixNano: fixed64(1),
  name: delimited(2),
  attributes: delimited(3),
  droppedAttributesCount: varint(4),
};
export const LINK = {
  traceId: delimited(1),
  spanId: delimited(2),
  traceState: delimited(3),
  attributes: delimited(4),
  droppedAttributesCount: varint(5),
  flags: fixed32(6),
};
export const STATUS = { message: delimited(2), code: varint(3) };
export const KEY_VALUE = { key: delimited(1), value: delimited(2) };
export const VALUE = {
  stringValue: delimited(1),
  boolValue: varint(2),
  intValue: varint(3),
  doubleValue: fixed64(4),
  arrayValue: delimited(5),
  kvlistValue: delimited(6),
  bytesValue: delimited(7),
};
/** Both `ArrayValue` and `KeyValueList`. */
export const LIST = { values: delimited(1) };
