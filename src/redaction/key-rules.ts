import { type ContentShape, contentShapeOf } from './content-keys.ts';
import { roleInMessage } from './content-outline.ts';
import { Field } from './field.ts';
import { type SecretName, secretNamedBy } from './finders/secret-names.ts';
import { wordsOf } from './labels.ts';
import type { RedactionSettings } from './settings.ts';

/** How the value of an attribute is redacted, which depends on its key. */
export interface KeyRule {
  /** Numbers and bytes values must be passed to `redact` too, as their text; a replacement makes the value a string. */
  readonly coversNumbers: boolean;
  /** When present, this gives the rules for the keys of maps inside the value, in place of `ruleFor`. */
  readonly ruleForNested: ((key: string) => KeyRule) | undefined;
  readonly keyWords: string;
  /** The key names a secret, so its whole value goes. */
  readonly secret: SecretName | undefined;
  /** The value is content that is not to be stored, or a label inside such content. */
  readonly content: ContentShape | 'label' | undefined;
}

export const TEXT_RULE: KeyRule = {
  coversNumbers: false,
  ruleForNested: undefined,
  keyWords: '',
  secret: undefined,
  content: undefined,
};

const CONTENT_RULE: KeyRule = {
  ...TEXT_RULE,
  coversNumbers: true,
  ruleForNested: () => CONTENT_RULE,
  content: 'whole',
};
const LABEL_RULE: KeyRule = { ...CONTENT_RULE, coversNumbers: false, content: 'label' };
const MESSAGES_RULE: KeyRule = {
  ...CONTENT_RULE,
  content: 'messages',
  ruleForNested: (key) => ({ label: LABEL_RULE, outline: MESSAGES_RULE, content: CONTENT_RULE })[roleInMessage(key)],
};
const PARTS_RULE: KeyRule = { ...MESSAGES_RULE, content: 'parts' };

const NAMES_PERSONAL_NUMBER = /(?:^| )(?:\w*phone|tel|mobile|cell|fax|msisdn|ssn|card|cc|pan)(?: (?:number|num|no))?$/;
const LONGEST_KEY_EXAMINED = 256;

export function ruleFor(wholeKey: string, settings: RedactionSettings): KeyRule {
  const key = wholeKey.slice(-LONGEST_KEY_EXAMINED);
  if (!settings.storeContent) {
    const shape = settings.contentKeys.includes(wholeKey) ? 'whole' : contentShapeOf(key);
    if (shape) return { whole: CONTENT_RULE, messages: MESSAGES_RULE, parts: PARTS_RULE }[shape];
  }
  const keyBytes = Buffer.from(key);
  const named = secretNamedBy(new Field(keyBytes, 0, keyBytes.length, ''));
  const secret = named && !settings.kindsOff.includes(named.kind) ? named : undefined;
  const keyWords = wordsOf(key);
  return {
    ...TEXT_RULE,
    keyWords,
    secret,
    coversNumbers: Boolean(secret?.isCertain) || NAMES_PERSONAL_NUMBER.test(keyWords),
  };
}
