import { scan } from './candidates.ts';
import { hashContent } from './content-hash.ts';
import { isLabel, outlineMessages } from './content-outline.ts';
import { Field } from './field.ts';
import { findWholeSecret } from './finders/named-secrets.ts';
import { type KeyRule, ruleFor, TEXT_RULE } from './key-rules.ts';
import { createPlaceholders } from './placeholder.ts';
import { rewrite } from './rewrite.ts';
import type { RedactionSettings } from './settings.ts';
import { createPatternFinder } from './user-patterns.ts';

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
  const findUserPatterns = createPatternFinder(settings.patterns);
  const kindsOff = new Set<string>(settings.kindsOff);

  function redactFindings(bytes: Buffer, start: number, end: number, rule: KeyRule): Buffer | undefined {
    if (!settings.enabled) return undefined;
    let field = scan(bytes, start, end, rule.keyWords);
    if (rule.secret || findUserPatterns) field ??= new Field(bytes, start, end, rule.keyWords);
    if (field === undefined) return undefined;
    if (rule.secret) findWholeSecret(field, rule.secret);
    if (field.findings.length === 0 && !findUserPatterns) return undefined;
    const findings = field.findings.filter(({ kind }) => !kindsOff.has(kind)).concat(findUserPatterns?.(field) ?? []);
    return findings.length === 0 ? undefined : rewrite(field, findings, placeholder);
  }

  function redactContent(bytes: Buffer, start: number, end: number, rule: KeyRule): Buffer | undefined {
    const text = bytes.toString('utf8', start, end);
    if (rule.content === 'label' && isLabel(text)) return redactFindings(bytes, start, end, TEXT_RULE);
    const hashed =
      rule.content === 'messages' || rule.content === 'parts'
        ? outlineMessages(text, rule.content === 'parts', placeholder)
        : hashContent(text, placeholder);
    if (hashed === text) return undefined;
    // The labels that an outline keeps are text like any other.
    const replacement = Buffer.from(hashed);
    return redactFindings(replacement, 0, replacement.length, TEXT_RULE) ?? replacement;
  }

  return {
    ruleFor: (attributeKey) => ruleFor(attributeKey, settings),
    redact: (bytes, start, end, rule) =>
      rule.content === undefined ? redactFindings(bytes, start, end, rule) : redactContent(bytes, start, end, rule),
  };
}

/** A text as it would be stored under an attribute key; `''` is no key. */
export function redactText(redactor: Redactor, key: string, text: string): string {
  const bytes = Buffer.from(text);
  return redactor.redact(bytes, 0, bytes.length, redactor.ruleFor(key))?.toString() ?? text;
}
