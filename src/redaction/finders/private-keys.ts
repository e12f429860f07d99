import { type Field, report } from '../field.ts';

const PEM_ESCAPE = String.raw`\\{1,8}(?:[nrt/]|u00[23][bdBD])`;
const PEM_HEADER = /(?<=-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY)(?: BLOCK)?-----/y;
const PEM_WHOLE = new RegExp(
  String.raw`(?:[\w+/=\s:,.]|-(?!-)|${PEM_ESCAPE}){16,16384}-----END [A-Z\d ]{1,48}-----`,
  'y',
);
const PEM_CUT_SHORT = new RegExp(
  String.raw`(?:(?:\s|${PEM_ESCAPE}){1,32}[a-zA-Z\d+/=]{16,8192}|(?:${PEM_ESCAPE})[a-zA-Z\d+/=]{1,64}){1,512}`,
  'y',
);

/** Finds the PEM block whose header's word "KEY" ends at `nameEnd`, even when the text stops before its footer. */
export function findPrivateKey(field: Field, nameEnd: number): number | undefined {
  if (!field.has(PEM_HEADER, nameEnd)) return undefined;
  const bodyStart = PEM_HEADER.lastIndex;
  const body = field.match(PEM_WHOLE, bodyStart) ?? field.match(PEM_CUT_SHORT, bodyStart);
  if (!body) return undefined;
  return report(field, 'private_key', field.text.lastIndexOf('-----BEGIN', nameEnd), bodyStart + body[0].length);
}
