import { type KeyRule, TEXT_RULE } from './key-rules.ts';
import { createPlaceholders } from './placeholder.ts';
import type { RedactionSettings } from './settings.ts';

export { type KeyRule, TEXT_RULE };

/**
 * No attribute is ever dropped. Values in an array get their attribute's rule. The keys of a nested map get
 * `rule.ruleForNested ?? ruleFor`. Under a rule with `coversNumbers`, numbers and bytes values are passed as text too.
 */
export interface Redactor {
  /** Called once for each distinct attribute key and cached by the caller. */
  ruleFor(key: string): KeyRule;
  /** The replacement for bytes[start, end), or undefined when nothing changes. Keyless text uses TEXT_RULE. */
  redact(bytes: Buffer, start: number, end: number, rule: KeyRule): Buffer | undefined;
}

export function createRedactor(settings: RedactionSettings, key: string): Redactor {
  const placeholder = createPlaceholders(key);
  return {
    ruleFor: () => TEXT_RULE,
    redact(bytes, start, end) {
      if (!settings.enabled) return undefined;
      const text = bytes.toString('utf8', start, end);
      const redacted = text.replace(/(?<!\\)\b[\w.+-]{1,64}@[a-z0-9.-]{1,200}\.[a-z]{2,20}/gi, (email) =>
        placeholder('email', email),
      );
      return redacted === text ? undefined : Buffer.from(redacted);
    },
  };
}

/** A text as it would be stored under an attribute key; `''` is no key. */
export function redactText(redactor: Redactor, key: string, text: string): string {
  const bytes = Buffer.from(text);
  return redactor.redact(bytes, 0, bytes.length, redactor.ruleFor(key))?.toString() ?? text;
}
