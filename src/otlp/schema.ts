import * as tags from './tags.ts';

/** What a field holds, as far as cleaning it and reading it from JSON need to know. */
export type FieldKind =
  | 'message'
  | 'attribute'
  | 'text'
  | 'label'
  | 'bytes'
  | 'traceId'
  | 'spanId'
  | 'enum'
  | 'count'
  | 'flags'
  | 'time'
  | 'bool'
  | 'int'
  | 'double';

export interface Field {
  name: string;
  tag: number;
  kind: FieldKind;
  repeated: boolean;
  message: Message | undefined;
}

export interface Message {
  byTag: (Field | undefined)[];
  /** By lowerCamelCase name and by snake_case name. */
  byName: Map<string, Field>;
}

type FieldType = FieldKind | Message | [Message];

const emptyMessage = (): Message => ({ byTag: new Array(256).fill(undefined), byName: new Map() });

const valueMessage = emptyMessage();
export const keyValueMessage = emptyMessage();

function define<Name extends string>(
  fieldTags: Record<Name, number>,
  types: Record<NoInfer<Name>, FieldType>,
  message = emptyMessage(),
): Message {
  for (const [name, type] of Object.entries<FieldType>(types)) {
    const nested = Array.isArray(type) ? type[0] : typeof type === 'string' ? undefined : type;
    const kind = typeof type === 'string' ? type : nested === keyValueMessage ? 'attribute' : 'message';
    const field: Field = { name, tag: fieldTags[name as Name], kind, repeated: Array.isArray(type), message: nested };
    message.byTag[field.tag] = field;
    message.byName.set(name, field).set(name.replace(/[A-Z]/g, '_$&').toLowerCase(), field);
  }
  return message;
}

define(tags.KEY_VALUE, { key: 'label', value: valueMessage }, keyValueMessage);
define(
  tags.VALUE,
  {
    stringValue: 'text',
    boolValue: 'bool',
    intValue: 'int',
    doubleValue: 'double',
    arrayValue: define(tags.LIST, { values: [valueMessage] }),
    kvlistValue: define(tags.LIST, { values: [keyValueMessage] }),
    bytesValue: 'bytes',
  },
  valueMessage,
);

const attributed = { attributes: [keyValueMessage], droppedAttributesCount: 'count' } satisfies Record<
  string,
  FieldType
>;
const identified = { traceId: 'traceId', spanId: 'spanId', traceState: 'label', flags: 'flags' } as const;

export const spanMessage = define(tags.SPAN, {
  ...attributed,
  ...identified,
  parentSpanId: 'spanId',
  name: 'label',
  kind: 'enum',
  startTimeUnixNano: 'time',
  endTimeUnixNano: 'time',
  events: [define(tags.EVENT, { ...attributed, timeUnixNano: 'time', name: 'label' })],
  droppedEventsCount: 'count',
  links: [define(tags.LINK, { ...attributed, ...identified })],
  droppedLinksCount: 'count',
  status: define(tags.STATUS, { message: 'text', code: 'enum' }),
});

export const scopeSpansMessage = define(tags.SCOPE_SPANS, {
  scope: define(tags.SCOPE, { ...attributed, name: 'label', version: 'label' }),
  spans: [spanMessage],
  schemaUrl: 'label',
});

export const resourceSpansMessage = define(tags.RESOURCE_SPANS, {
  resource: define(tags.RESOURCE, attributed),
  scopeSpans: [scopeSpansMessage],
  schemaUrl: 'label',
});

export const requestMessage = define(tags.REQUEST, { resourceSpans: [resourceSpansMessage] });
