/** What redaction finds. A kind's name in upper case starts its placeholder. */
export const KINDS = [
  'email',
  'phone',
  'card',
  'ssn',
  'iban',
  'ip',
  'token',
  'jwt',
  'api_key',
  'private_key',
  'password',
] as const;

export type Kind = (typeof KINDS)[number];
