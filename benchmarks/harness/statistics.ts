export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below + (above - below) * (position % 1);
}

export const median = (values: readonly number[]) => quantile(values, 0.5);

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/** To four significant digits, which is more than any of these measurements can claim. */
export const rounded = (value: number) => Number(value.toPrecision(4));

export function spread(values: readonly number[]) {
  return { median: rounded(median(values)), min: rounded(quantile(values, 0)), max: rounded(quantile(values, 1)) };
}
