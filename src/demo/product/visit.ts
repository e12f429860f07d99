import type { Recorder } from '../tracing/recorder.ts';

/** One session of the sample product, a bookkeeping app for small businesses. */
export interface Visit {
  recorder: Recorder;
  /** How long before the end of the sample it takes place. Some faults come and go with time. */
  daysAgo: number;
  /** Whether it runs the newest release, which brought a bug. */
  onNewestRelease: boolean;
}

const CUSTOMERS = [
  'the bakery',
  'the dental clinic',
  'the print shop',
  'the garden centre',
  'the driving school',
  'the climbing gym',
  'the bike workshop',
  'the language school',
  'the catering firm',
];
const MONTHS = ['January', 'February', 'March', 'April', 'May', 'June', 'September', 'October', 'November'];

/** The details that one piece of work is about. */
export function particulars({ recorder: { random } }: Visit) {
  const number = random.int(1000, 9999);
  return {
    number,
    invoice: `INV-${number}`,
    customer: random.pick(CUSTOMERS),
    month: random.pick(MONTHS),
    amount: random.int(8, 480) * 10,
    count: random.int(3, 40),
  };
}
