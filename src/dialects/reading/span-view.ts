import type { Attributes } from '../../spans/attributes.ts';
import type { RawSpan } from '../../spans/raw-span.ts';
import type { Dialect } from '../dialect.ts';
import type { Field } from './fields.ts';
import { trimmedText } from './recent-text.ts';

/** What follows from a span's attribute keys and scope alone, worked out once for all spans that share them. */
export interface Plan {
  dialects: readonly Dialect[];
  /** Where each field's values are among the attributes, best first. */
  positions: ReadonlyMap<Field, readonly number[]>;
  /** It has a stated field other than the ids. */
  statesMore: boolean;
  /** HTTP, database or other library work, unless a dialect knows better. */
  plumbing: boolean;
}

/** What a resource states for all of its spans. */
export interface ResourceFields {
  values: ReadonlyMap<Field, string>;
  statesMore: boolean;
}

/** A span read by field, whichever key its emitter uses. */
export class SpanView {
  readonly raw: RawSpan;
  readonly attributes: Attributes;
  readonly plan: Plan;
  readonly resource: ResourceFields;

  constructor(raw: RawSpan, plan: Plan, resource: ResourceFields) {
    this.raw = raw;
    this.attributes = raw.attributes;
    this.plan = plan;
    this.resource = resource;
  }

  /** Whether the span itself has a key for the field. */
  has(field: Field): boolean {
    return this.plan.positions.has(field);
  }

  /** The first value that is not blank, on the span and then on its resource. */
  text(field: Field): string | undefined {
    const positions = this.plan.positions.get(field);
    if (positions) {
      const { buffer, offsets } = this.attributes;
      for (const position of positions) {
        const value = trimmedText(buffer, offsets[position] as number, (offsets[position + 1] as number) - 1);
        if (value) return value;
      }
    }
    return this.resource.values.get(field);
  }

  /** The first value that is a finite number. */
  number(field: Field): number | undefined {
    const positions = this.plan.positions.get(field);
    if (!positions) return finiteNumber(this.resource.values.get(field));
    for (const position of positions) {
      const value = this.wholeNumberAt(position) ?? finiteNumber(this.attributes.at(position));
      if (value !== undefined) return value;
    }
    return undefined;
  }

  /** The first value that is not empty, as UTF-8 that is not copied. */
  bytes(field: Field): Buffer | undefined {
    const { buffer, offsets } = this.attributes;
    for (const position of this.plan.positions.get(field) ?? []) {
      const start = offsets[position] as number;
      const end = (offsets[position + 1] as number) - 1;
      if (end > start) return buffer.subarray(start, end);
    }
    return undefined;
  }

  /** Counts are most of the numbers, and reading their digits is several times cheaper than making a string. */
  private wholeNumberAt(position: number): number | undefined {
    const { buffer, offsets } = this.attributes;
    const start = offsets[position] as number;
    const end = (offsets[position + 1] as number) - 1;
    if (end === start || end - start > 15) return undefined;
    let value = 0;
    for (let at = start; at < end; at++) {
      const digit = (buffer[at] as number) - 0x30;
      if (digit < 0 || digit > 9) return undefined;
      value = value * 10 + digit;
    }
    return value;
  }
}

export function finiteNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}
