import type { SpanFacts } from '../spans/facts.ts';
import type { RawSpan } from '../spans/raw-span.ts';
import type { IdField } from './reading/fields.ts';
import { readFacts } from './reading/read-facts.ts';
import { createViewer, statedKeys } from './reading/viewer.ts';
import type { AttributeSettings } from './settings.ts';

export { createTextReader, type SpanText } from './reading/span-text.ts';

/** Reads each span alone. Make one and keep it: it caches what follows from a span's keys. */
export function createFactReader(settings: AttributeSettings): (raw: RawSpan) => SpanFacts {
  const view = createViewer(settings);
  return (raw) => readFacts(view(raw));
}

/** The attribute keys that hold each id, best first. */
export function identityKeys(settings: AttributeSettings): Record<IdField, string[]> {
  const { session = [], chat = [], user = [] } = statedKeys(settings);
  return { session: [...session], chat: [...chat], user: [...user] };
}
