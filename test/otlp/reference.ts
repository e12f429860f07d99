import protobuf from 'protobufjs';

/** The same messages through an ordinary library, which the byte-level code is checked against. */
const { root } = protobuf.parse(`syntax = "proto3";
  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; string schema_url = 3; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; string schema_url = 3; }
  message Scope { string name = 1; string version = 2; repeated KeyValue attributes = 3; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; string trace_state = 3; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9;
    uint32 dropped_attributes_count = 10; repeated Event events = 11; repeated Link links = 13; SpanStatus status = 15;
    fixed32 flags = 16; string from_a_later_version = 99;
  }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message Link { bytes trace_id = 1; bytes span_id = 2; string trace_state = 3; repeated KeyValue attributes = 4; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; Value value = 2; }
  message Value {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      Values array_value = 5; KeyValues kvlist_value = 6; bytes bytes_value = 7;
    }
  }
  message Values { repeated Value values = 1; }
  message KeyValues { repeated KeyValue values = 1; }
  message Response { Partial partial_success = 1; }
  message Partial { int64 rejected_spans = 1; string error_message = 2; }
  message Status { int32 code = 1; string message = 2; repeated Any details = 3; }
  message Any { string type_url = 1; bytes value = 2; }
  message RetryInfo { Duration retry_delay = 1; }
  message Duration { int64 seconds = 1; }`);

export const decode = (name, bytes) =>
  root.lookupType(name).toObject(root.lookupType(name).decode(bytes), { longs: String });

/** Encodes an OTLP/JSON request. An id may also be given as bytes. */
export function encode(request) {
  const withIds = (value, key = '') => {
    if (typeof value === 'string' && /^(trace|span|parentSpan)Id$/.test(key)) return Buffer.from(value, 'hex');
    if (Array.isArray(value)) return value.map((item) => withIds(item));
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, withIds(child, name)]));
  };
  const Request = root.lookupType('Request');
  return Buffer.from(Request.encode(Request.fromObject(withIds(request))).finish());
}
