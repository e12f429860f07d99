import { code, isDigit, isHex, PERCENT } from './ascii.ts';
import { Field } from './field.ts';
import { findAtSign } from './finders/emails.ts';
import { findIpv6, IPV6_BYTES } from './finders/ip-addresses.ts';
import { findNamedSecret } from './finders/named-secrets.ts';
import { findNumbers, NUMBER_BYTES } from './finders/numbers.ts';
import { fold, KEYWORD_GRAMS } from './finders/secret-names.ts';
import { findVendorKey, KEY_BYTES, PAIRS_IN_KEY } from './finders/vendor-keys.ts';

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
  // A second half that starts with a separator is common in any text, so those have a lane to themselves.
  const laneOf = (byte: number) => (byte === fold(0) ? 0 : 1 + (byte % (KEYWORD_LANES - 1)));
  const grams = KEYWORD_GRAMS.filter((gram) => laneOf((gram >>> 16) & 0xff) === lane);
  const half = (shift: number): PairTest => {
    const pairs = new Set(grams.map((gram) => (gram >>> shift) & 0xffff));
    return (first, second) => pairs.has(fold(first) | (fold(second) << 8));
  };
  return { tests: [half(0), half(16)], find: findNamedSecret };
}

// A run of 2n + 1 bytes holds n whole pairs wherever it starts. The tests must number 31 at most.
const LANES: Lane[] = [
  { tests: Array(PAIRS_IN_KEY).fill(isKeyPair), find: findVendorKey },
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

const advance = (state: number, pair: number) => ((state << 1) | FIRST_BITS) & (PAIR_BITS[pair] as number);

/** A request's fields lie in one buffer, so one view serves them all. */
let viewed: Buffer | undefined;
let view: DataView = new DataView(new ArrayBuffer(0));
/** The lanes' state at the pair that `nextHit` returned. */
let state = 0;

/** The start of the next pair at which a lane is complete, or at least `end`. */
function nextHit(words: DataView, start: number, end: number): number {
  let index = start;
  let current = state;
  for (const lastEight = end - 8; index <= lastEight; index += 8) {
    const low = words.getInt32(index, true);
    const high = words.getInt32(index + 4, true);
    const first = advance(current, low & 0xffff);
    const second = advance(first, low >>> 16);
    const third = advance(second, high & 0xffff);
    const fourth = advance(third, high >>> 16);
    if (((first | second | third | fourth) & LAST_BITS) !== 0) break;
    current = fourth;
  }
  for (; index < end; index += 2) {
    current = advance(current, index + 1 < end ? words.getUint16(index, true) : words.getUint8(index));
    if ((current & LAST_BITS) !== 0) break;
  }
  state = current;
  return index;
}

/** For each lane, by its last bit, how far into the present field it has looked. */
const examined = new Int32Array(TESTS.length);
const LANE_BITS = Int32Array.from(LANE_OF_BIT, (lane) => bitsWhere((bit) => LANE_OF_BIT[bit] === lane));

/** The field with its findings, or undefined when nothing in it was worth a look. */
export function scan(bytes: Buffer, start: number, end: number, keyWords: string): Field | undefined {
  if (bytes !== viewed) {
    viewed = bytes;
    view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
  state = 0;
  let index = nextHit(view, start, end);
  if (index >= end) return undefined;
  const field = new Field(bytes, start, end, keyWords);
  let lanesRun = 0;
  for (; index < end; index = nextHit(view, index + 2, end)) {
    const position = index - start;
    for (let hits = state & LAST_BITS; hits !== 0; hits &= hits - 1) {
      const bit = 31 - Math.clz32(hits & -hits);
      if ((lanesRun & (1 << bit)) === 0 || position >= (examined[bit] as number)) {
        examined[bit] = (LANE_OF_BIT[bit] as Lane).find(field, position);
        lanesRun |= 1 << bit;
      }
      // Inside a run that its lane has examined, the lane starts afresh, so that it is not complete at every pair.
      if ((examined[bit] as number) >= position + 2) state &= ~(LANE_BITS[bit] as number);
    }
  }
  return field;
}
