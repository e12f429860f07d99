import { code, isDigit, isHex, PERCENT } from './ascii.ts';
import { Field } from './field.ts';
import { findAtSign } from './finders/emails.ts';
import { findIpv6, IPV6_BYTES } from './finders/ip-addresses.ts';
import { findNamedSecret } from './finders/named-secrets.ts';
import { findNumbers, NUMBER_BYTES } from './finders/numbers.ts';
import { fold, KEYWORD_GRAMS } from './finders/secret-names.ts';
import { findVendorKey, KEY_BYTES } from './finders/vendor-keys.ts';

/*
 * One pass finds the few places worth a closer look. It is the shift-and algorithm over pairs of bytes: each lane is a
 * short sequence of tests on pairs, each test is one bit of a table, and all lanes advance with one shift and one AND.
 */

type PairTest = (first: number, second: number) => boolean;

interface Lane {
  tests: PairTest[];
  /** Examines the text around the last pair, which starts at `position`. Returns how far it has looked. */
  find(field: Field, position: number): number;
}

const KEYWORD_LANES = 8;
const AT_SIGN = code('@');

const isKeyPair: PairTest = (first, second) => Boolean(KEY_BYTES[first] && KEY_BYTES[second]);
const isNumberPair: PairTest = (first, second) =>
  Boolean(NUMBER_BYTES[first] && NUMBER_BYTES[second]) && (first !== second || isDigit(first));
const isIpv6Pair: PairTest = (first, second) => Boolean(IPV6_BYTES[first] && IPV6_BYTES[second]);
const hasColon: PairTest = (first, second) => isIpv6Pair(first, second) && !(isHex(first) && isHex(second));
const hasAtSign: PairTest = (first, second) =>
  first === AT_SIGN || second === AT_SIGN || first === PERCENT || second === PERCENT;

/** Keywords share a few lanes. Halves of different keywords can then meet, which costs a look and nothing else. */
function keywordLane(lane: number): Lane {
  const grams = KEYWORD_GRAMS.filter((gram) => ((gram >>> 16) & 0xff) % KEYWORD_LANES === lane);
  const half = (shift: number): PairTest => {
    const pairs = new Set(grams.map((gram) => (gram >>> shift) & 0xffff));
    return (first, second) => pairs.has(fold(first) | (fold(second) << 8));
  };
  return { tests: [half(0), half(16)], find: findNamedSecret };
}

// A run of 2n + 1 bytes holds n whole pairs wherever it starts. The tests must number 31 at most.
const LANES: Lane[] = [
  { tests: Array(9).fill(isKeyPair), find: findVendorKey },
  { tests: Array(3).fill(isNumberPair), find: findNumbers },
  { tests: [isIpv6Pair, hasColon], find: findIpv6 },
  { tests: [hasAtSign], find: findAtSign },
  ...Array.from({ length: KEYWORD_LANES }, (_, lane) => keywordLane(lane)),
];

const TESTS = LANES.flatMap((lane) => lane.tests);
const LANE_OF_BIT = LANES.flatMap((lane) => lane.tests.map(() => lane));
const bitsWhere = (test: (bit: number) => boolean) =>
  TESTS.reduce((bits, _, bit) => (test(bit) ? bits | (1 << bit) : bits), 0);
const FIRST_BITS = bitsWhere((bit) => LANE_OF_BIT[bit] !== LANE_OF_BIT[bit - 1]);
const LAST_BITS = bitsWhere((bit) => LANE_OF_BIT[bit] !== LANE_OF_BIT[bit + 1]);
const PAIR_BITS = Int32Array.from({ length: 1 << 16 }, (_, pair) =>
  bitsWhere((bit) => (TESTS[bit] as PairTest)(pair & 0xff, pair >> 8)),
);

/** For each lane, by its last bit, how far into the present field it has looked. */
const examined = new Int32Array(TESTS.length);

/** The field with its findings, or undefined when nothing in it was worth a look. */
export function scan(bytes: Buffer, start: number, end: number, keyWords: string): Field | undefined {
  const [pairBits, firstBits, lastBits] = [PAIR_BITS, FIRST_BITS, LAST_BITS];
  let field: Field | undefined;
  let state = 0;
  for (let index = start; index < end; index += 2) {
    const pair = (bytes[index] as number) | (index + 1 < end ? (bytes[index + 1] as number) << 8 : 0);
    state = ((state << 1) | firstBits) & (pairBits[pair] as number);
    if ((state & lastBits) === 0) continue;
    if (field === undefined) {
      field = new Field(bytes, start, end, keyWords);
      examined.fill(0);
    }
    examine(field, index - start, state & lastBits);
  }
  return field;
}

function examine(field: Field, position: number, hits: number): void {
  for (let rest = hits; rest !== 0; ) {
    const bit = 31 - Math.clz32(rest);
    rest ^= 1 << bit;
    if (position >= (examined[bit] as number)) examined[bit] = (LANE_OF_BIT[bit] as Lane).find(field, position);
  }
}
