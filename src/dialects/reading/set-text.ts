import type { SpanFacts } from '../../spans/facts.ts';
import { shorten } from '../shorten.ts';

export const NAME_LIMIT = 200;

type TextFact = {
  [Name in keyof SpanFacts]-?: string extends NonNullable<SpanFacts[Name]> ? Name : never;
}[keyof SpanFacts];

/** Sets a fact unless its text is absent, so that the stored JSON holds no empty fields. */
export function setText(facts: SpanFacts, name: TextFact, text: string | undefined, limit = Infinity): void {
  if (text) facts[name] = shorten(text, limit);
}
