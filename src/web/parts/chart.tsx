import type { TimeSlots } from '../../reading/overview-slots.ts';
import { DAY_MS } from '../../sessions/claim.ts';
import { isoTime, sum } from '../format.ts';
import type { ChartData } from './chart-data.ts';
import type { Tone } from './labels.tsx';

const DAY = { month: 'short', day: 'numeric', timeZone: 'UTC' } as const;
const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;

interface ChartProps extends Omit<ChartData, 'slots'> {
  /** For those who cannot see it. */
  description: string;
  slots: TimeSlots;
}

/** The first and last bars keep the ends of the period in their series' link. */
export function Chart({ description, slots: { startMs, widthMs, count }, unit, series }: ChartProps) {
  const year = count * widthMs > 300 * DAY_MS && ({ year: 'numeric' } as const);
  const label = new Intl.DateTimeFormat('en-US', { ...DAY, ...year, ...(widthMs < DAY_MS && CLOCK) });
  const slots = Array.from({ length: count }, (_, slot) => {
    const fromMs = startMs + slot * widthMs;
    const range = {
      ...(slot > 0 && { from: isoTime(fromMs) }),
      ...(slot < count - 1 && { to: isoTime(fromMs + widthMs) }),
    };
    return { label: label.format(fromMs), range };
  });
  const data: ChartData = { unit, slots, series: series.filter(({ values }) => values.some(Boolean)) };
  return (
    <div class="chart">
      <canvas role="img" aria-label={description} data-chart={JSON.stringify(data)} />
    </div>
  );
}

/** The sum of a value in each slot. */
export function bySlot<Row extends { slot: number }>(
  { count }: TimeSlots,
  rows: readonly Row[],
  value: (row: Row) => number | undefined,
): number[] {
  return Array.from({ length: count }, (_, slot) => sum(rows, (row) => (row.slot === slot ? value(row) : 0)));
}

/** One bar divided by counts that stand beside it. */
export function Shares({ tones, counts }: { tones: Record<string, Tone>; counts(name: string): number | undefined }) {
  const total = sum(Object.keys(tones), counts);
  let x = 0;
  return (
    <svg class="shares" viewBox={`0 0 ${total} 1`} preserveAspectRatio="none" aria-hidden="true">
      {Object.entries(tones).map(([name, tone]) => {
        const width = counts(name) ?? 0;
        x += width;
        return <rect class={`fill-${tone}`} x={x - width} width={width} height="1" />;
      })}
    </svg>
  );
}

export function Sparkline({ values }: { values: readonly number[] }) {
  const peak = values.reduce((most, value) => Math.max(most, value), 1);
  return (
    <svg class="sparkline" viewBox={`0 0 ${values.length} ${peak}`} preserveAspectRatio="none" aria-hidden="true">
      {values.map((value, x) => (
        <rect class="fill-bad" x={x} y={peak - value} width="0.8" height={value} />
      ))}
    </svg>
  );
}

export interface Extent {
  startMs: number;
  durationMs: number;
}

export function extentOf(parts: readonly Extent[]): Extent {
  const startMs = parts.reduce((first, part) => Math.min(first, part.startMs), Number.POSITIVE_INFINITY);
  return {
    startMs,
    durationMs: parts.reduce((last, part) => Math.max(last, part.startMs + part.durationMs - startMs), 0),
  };
}

const THINNEST_PERCENT = 1;

/** Where a step or a span lies within the whole. */
export function Timing({ part, whole, fill }: { part: Extent; whole: Extent; fill: string }) {
  const share = (ms: number) => (100 * ms) / (whole.durationMs || 1);
  const width = Math.max(share(part.durationMs), THINNEST_PERCENT);
  const x = Math.min(share(part.startMs - whole.startMs), 100 - width);
  return (
    <svg class="timing" aria-hidden="true">
      <rect class={`fill-${fill}`} x={`${x.toFixed(2)}%`} width={`${width.toFixed(2)}%`} height="100%" rx="1" />
    </svg>
  );
}
