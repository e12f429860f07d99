import { formatCost } from '../analysis/trajectory/index.ts';

const PERCENT = new Intl.NumberFormat('en-US', { style: 'percent', maximumSignificantDigits: 2 });

/** Stands where there is no value. */
export const DASH = '–';

export const number = (value: number): string => value.toLocaleString('en-US');
export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const percent = (part: number, whole = 1): string => (whole > 0 ? PERCENT.format(part / whole) : DASH);
export const cost = (usd: number | null): string => (usd === null ? DASH : formatCost(usd));
export const shortId = (id: string): string => id.slice(0, 8);

export const isoTime = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;
export const isoDay = (ms: number): string => isoTime(ms).slice(0, 10);

export const sum = <Item>(items: readonly Item[], value: (item: Item) => number | undefined): number =>
  items.reduce((total, item) => total + (value(item) ?? 0), 0);
