/** How the value of an attribute is redacted, which depends on its key. */
export interface KeyRule {
  /** Numbers and bytes values must be passed to `redact` too, as their text; a replacement makes the value a string. */
  readonly coversNumbers: boolean;
  /** When present, this gives the rules for the keys of maps inside the value, in place of `ruleFor`. */
  readonly ruleForNested: ((key: string) => KeyRule) | undefined;
}

export const TEXT_RULE: KeyRule = { coversNumbers: false, ruleForNested: undefined };
