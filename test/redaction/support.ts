import { createRedactor, redactText } from '../../src/redaction/index.ts';
import { redactionSettings } from '../../src/redaction/settings.ts';

export const PLACEHOLDERS = /\[([A-Z_]+)_[0-9a-f]{16}\]/g;

/** A function from a text, and perhaps its attribute's key, to what would be stored. */
export function redactWith(settings = {}, secret = 'test key') {
  const redactor = createRedactor(redactionSettings.parse(settings), secret);
  return (text: string, key = '') => redactText(redactor, key, text);
}

export const withoutHashes = (text: string) => text.replace(PLACEHOLDERS, '[$1]');
export const withoutMarks = (example: string) => example.replace(/[«»]/g, '');

function otlpValue(value: unknown): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(otlpValue) } };
  if (typeof value === 'object') return { kvlistValue: { values: otlpAttributes(value as object) } };
  return typeof value === 'number' ? { intValue: String(value) } : { stringValue: value };
}

export const otlpAttributes = (values: object) =>
  Object.entries(values).map(([key, value]) => ({ key, value: otlpValue(value) }));
