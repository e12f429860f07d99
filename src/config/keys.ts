import { z } from 'zod';
import { settingsSchema } from './settings.ts';

export interface SettingKey {
  /** Its place in `Settings`. */
  path: string[];
  /** Its name in YAML, with dots between the levels. */
  name: string;
  variable: string;
  schema: z.ZodType;
}

function keysOf(schema: z.ZodType, path: string[]): SettingKey[] {
  const inner = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  if (inner instanceof z.ZodObject) {
    return Object.entries<z.ZodType>(inner.shape).flatMap(([field, child]) => keysOf(child, [...path, field]));
  }
  const name = path.join('.').replace(/[A-Z]/g, '_$&').toLowerCase();
  return [{ path, name, variable: variableOf(name), schema }];
}

export const variableOf = (name: string): string => `SPANFOLD_${name.replaceAll('.', '_').toUpperCase()}`;

export const SETTING_KEYS: readonly SettingKey[] = keysOf(settingsSchema, []);
