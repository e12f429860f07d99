import { PLACEHOLDER } from '../placeholder.ts';

const MASK_OR_TEMPLATE =
  /^(?:[*xX.•#_-]+|\$\{.*|\$\(.*|\$[A-Z_]+|\{.*\}|<.*>|%\(?\w*\)?s|%[A-Z_]+%|\[[A-Za-z ]*\]|YOUR[_-].*|your[_-].*)$/s;
const TYPE_OR_STATE =
  /^(?:true|false|null|nil|none|undefined|yes|no|str|string|text|varchar|bytes|optional|required|redacted|hidden|empty|missing|invalid|incorrect|wrong|expired|reset|changed|unknown|n\/a|password)$/i;

/** Whether a value only stands where a secret would: a mask, a variable, a type's name or one of our placeholders. */
export const isStandIn = (value: string) =>
  value === '' || MASK_OR_TEMPLATE.test(value) || TYPE_OR_STATE.test(value) || PLACEHOLDER.test(value);

const TECHNICAL_TERM =
  /^(?:(?:sha|md|aes|rsa|argon|pbkdf|base|utf|oauth|wpa|[hre]s|v)-?\d+[a-z]{0,3}|[\d.-]+(?:[a-z]{1,2}|-[a-z]+)|\d{4}-\d\d-\d\d.*)$/i;
const PATH_OR_URL = /^(?:[~.]{0,2}\/[\w.-]+\/|[a-z]+:\/\/)/;

/** Whether a value looks made up to be secret, as no word, number, name in code or path does. */
export function looksSecret(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || TECHNICAL_TERM.test(value) || PATH_OR_URL.test(value)) return false;
  if (/\d/.test(value)) return /[a-z]/i.test(value);
  if (/[a-z][!@#$%^&*+]+[a-z]/i.test(value)) return true;
  if (/^[a-z]{24,}$/.test(value)) return true;
  // Among random letters the case changes far more often than in camelCase.
  return value.length >= 16 && value.split(/(?<=[a-z])(?=[A-Z])/).length > value.length / 6;
}
