import { isIPv6 } from 'node:net';
import { byteClass, COLON, isAlphanumeric } from '../ascii.ts';
import { type Field, report } from '../field.ts';
import { endsWith, labelBefore, mentions } from '../labels.ts';

export const IPV6_BYTES = byteClass(/[\da-f:]/i);

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = new RegExp(String.raw`(?<!\d\.)${OCTET}(?:\.${OCTET}){3}(?![a-zA-Z\d]|\.\d)`, 'y');
/** Loopback, "any", masks and whole networks point at nobody. Browsers also give their version as `120.0.0.0`. */
const NOBODY = /^(?:127|0|255)\.|\.0\.0\.0$/;
const PACKAGE_VERSION = /(?<=[a-z][=~><]=|(?:^|[\s("])[A-Z][A-Za-z]{1,24}\/)/y;
/** Most versions look like this and about one address in a thousand does, apart from 10.x and a few famous ones. */
const SMALL_PARTS = /^(?!10\.|(\d)\.\1\.|1\.2\.3\.4$)1?\d\.[12]?\d\.[12]?\d\./;
const IN_URL = /(?<=\/\/|@)|[\d.]{7,15}[:/]\d/y;
const VERSION_LABEL = endsWith(
  'v|ver|versions?|versi[oó]n|build|release|firmware|driver|sdk|section|chapter|clause|oid',
  'no|number|is|was',
);
const VERSION_NEARBY = mentions('versions?|firmware|(?:up|down)grad(?:e|ed|ing)|updated|bump(?:ed)?');
const NETWORK_NEARBY = mentions(
  'ips?|ipv4|addr|address|host|server|dns|records?|gateway|client|peer|proxy|router|node|ssh|ping|https?|allowlist|whitelist|block|for|on|at',
);

export function findIpv4(field: Field, start: number): number | undefined {
  const address = field.match(IPV4, start)?.[0];
  if (address === undefined || NOBODY.test(address) || field.has(PACKAGE_VERSION, start)) return undefined;
  const { words } = labelBefore(field, start);
  const mayBeVersion = VERSION_NEARBY.test(words) || (SMALL_PARTS.test(address) && !field.has(IN_URL, start));
  const isVersion = VERSION_LABEL.test(words) || (mayBeVersion && !NETWORK_NEARBY.test(words));
  return isVersion ? undefined : report(field, 'ip', start, start + address.length);
}

const LONGEST_IPV6 = 39;
/** Assigned ranges only, which leaves out `a[1000::2]`, `Face::add` and colon-separated fingerprints. */
const IPV6_START = /(?:[23][\da-f]{3}:[\da-f]|f[c-e][\da-f]{2}:|64:ff9b:)/iy;

export function findIpv6(field: Field, position: number): number {
  const runEnd = field.runEnd(position, IPV6_BYTES);
  let start = field.pastEscape(field.runStart(position, IPV6_BYTES));
  // In "addr:2001:db8::1" and "source:2001:db8::1" the label's tail is no part of the address.
  if (field.followsWord(start) || (field.at(start) === COLON && field.at(start + 1) !== COLON)) {
    while (start < runEnd && field.at(start++) !== COLON);
  }
  const end = field.at(runEnd - 1) === COLON && field.at(runEnd - 2) !== COLON ? runEnd - 1 : runEnd;
  if (end - start < 7 || end - start > LONGEST_IPV6 || isAlphanumeric(field.at(end))) return runEnd;
  if (!field.has(IPV6_START, start)) return runEnd;
  if (isIPv6(field.text.slice(start, end))) report(field, 'ip', start, end);
  return runEnd;
}
