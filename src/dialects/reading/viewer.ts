import type { Attributes, KeyLayout } from '../../spans/attributes.ts';
import type { RawSpan } from '../../spans/raw-span.ts';
import { DIALECTS } from '../registry.ts';
import type { AttributeSettings } from '../settings.ts';
import { type Field, type FieldKeys, HTTP_KEYS, METADATA_PREFIXES, mergeKeys, STATED_KEYS } from './fields.ts';
import { isPlumbing } from './plumbing.ts';
import { type Plan, type ResourceFields, SpanView } from './span-view.ts';

const MAX_SCOPES_PER_LAYOUT = 64;
const COMMON: readonly Field[] = ['session', 'user', 'chat', 'document', 'surface', 'agent'];
const isRare = (field: Field) => field in STATED_KEYS && !COMMON.includes(field);

/** The keys that are read on every span and on its resource: the settings', ours, then each emitter's ids. */
export function statedKeys(settings: AttributeSettings): FieldKeys {
  const plain = mergeKeys([settings, STATED_KEYS]);
  const inMetadata = Object.fromEntries(
    Object.entries(plain).map(([field, keys]) => [
      field,
      METADATA_PREFIXES.flatMap((prefix) => keys.map((key) => prefix + key)),
    ]),
  );
  return mergeKeys([plain, inMetadata, ...DIALECTS.map((dialect) => dialect.ids)]);
}

export function createViewer(settings: AttributeSettings): (raw: RawSpan) => SpanView {
  const stated = statedKeys(settings);
  const plans = new WeakMap<KeyLayout, Map<string, Plan>>();
  const statedPositions = new WeakMap<KeyLayout, Plan['positions']>();
  // Layouts are many where keys are numbered, but the sets of dialects that match them are few.
  const keysByDialects = new Map<string, FieldKeys>();
  let lastResource: { attributes: Attributes; fields: ResourceFields } | undefined;

  function makePlan(layout: KeyLayout, scope: string): Plan {
    const dialects = DIALECTS.filter((dialect) => dialect.matches(layout.keys, scope));
    const combination = dialects.map((dialect) => DIALECTS.indexOf(dialect)).join();
    const keys =
      keysByDialects.get(combination) ?? mergeKeys([stated, HTTP_KEYS, ...dialects.map((dialect) => dialect.keys)]);
    keysByDialects.set(combination, keys);
    const positions = locate(keys, layout);
    return {
      dialects,
      positions,
      statesMore: [...positions.keys()].some(isRare),
      plumbing: isPlumbing(layout.keys, scope),
    };
  }

  function planFor(layout: KeyLayout, scope: string): Plan {
    let byScope = plans.get(layout);
    const known = byScope?.get(scope);
    if (known) return known;
    if (!byScope || byScope.size >= MAX_SCOPES_PER_LAYOUT) {
      byScope = new Map();
      plans.set(layout, byScope);
    }
    const plan = makePlan(layout, scope);
    byScope.set(scope, plan);
    return plan;
  }

  function readResource(attributes: Attributes): ResourceFields {
    const positions = statedPositions.get(attributes.layout) ?? locate(stated, attributes.layout);
    statedPositions.set(attributes.layout, positions);
    const values = new Map<Field, string>();
    for (const [field, places] of positions) {
      const value = places.map((place) => attributes.at(place).trim()).find(Boolean);
      if (value) values.set(field, value);
    }
    return { values, statesMore: [...values.keys()].some(isRare) };
  }

  return (raw) => {
    const { resource, scopeName } = raw.source;
    if (lastResource?.attributes !== resource) lastResource = { attributes: resource, fields: readResource(resource) };
    return new SpanView(raw, planFor(raw.attributes.layout, scopeName), lastResource.fields);
  };
}

function locate(keys: FieldKeys, layout: KeyLayout): Plan['positions'] {
  const positions = new Map<Field, number[]>();
  for (const [field, spellings] of Object.entries(keys) as [Field, string[]][]) {
    const found = spellings.map((key) => layout.positions.get(key)).filter((position) => position !== undefined);
    if (found.length > 0) positions.set(field, found);
  }
  return positions;
}
