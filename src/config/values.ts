import ms, { type StringValue } from 'ms';
import { z } from 'zod';

const DURATION = /^\d+(\.\d+)? ?(ms|s|m|h|d|w)$/;

/** A length of time written as `2s`, `30m` or `90d`, read as milliseconds. */
export const duration = (fallback: StringValue) =>
  z
    .string('expected a time with its unit, such as 2s, 30m or 90d')
    .regex(DURATION, 'expected a time with its unit, such as 2s, 30m or 90d')
    .transform((text) => ms(text as StringValue))
    .pipe(z.number().positive('expected a time above zero'))
    .prefault(fallback);

export const count = (fallback: number) => z.coerce.number().int().positive().default(fallback);

export const share = (fallback: number) => z.coerce.number().min(0).max(1).default(fallback);

export const flag = (fallback: boolean) => z.union([z.boolean(), z.stringbool()]).default(fallback);

/** A YAML list, or the comma-separated text of an environment variable. */
export const list = <Item extends z.ZodType<unknown, string>>(item: Item, fallback: string[] = []) =>
  z
    .preprocess(
      (value) => (typeof value === 'string' ? value.split(',').flatMap((part) => part.trim() || []) : value),
      z.array(item),
    )
    .prefault(fallback);

/** A structured value: written in place in YAML, or as JSON in an environment variable. */
export const structured = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value, context) => {
    if (typeof value !== 'string') return value;
    try {
      return JSON.parse(value);
    } catch {
      context.addIssue('expected JSON');
      return z.NEVER;
    }
  }, schema);

/** A group of settings. Its fields are camelCase here, snake_case in YAML and UPPER_CASE in the environment. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.object(shape).prefault({} as z.input<z.ZodObject<Shape>>);
