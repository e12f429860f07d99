export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)}ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)}s`;
  return `${Math.round(ms / 60_000)}min`;
}

export const formatCost = (usd: number | null): string =>
  usd === null
    ? 'no cost known'
    : `$${
        usd >= 1
          ? usd.toFixed(2)
          : Number(usd.toPrecision(2))
              .toFixed(8)
              .replace(/\.?0+$/, '')
      }`;

/** Joins the parts that are present. */
export const joined = (separator: string, ...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join(separator);
