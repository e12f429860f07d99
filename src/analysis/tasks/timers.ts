import type { TimerSettings } from './settings.ts';

/**
 * Which of these start times, of events with one name and in rising order, are a timer's ticks:
 * those among `minEvents` in a row at a steady interval. Only that many neighbours decide, so the latest
 * `minEvents` times are enough to judge a new event.
 */
export function findTicks(startsMs: readonly number[], settings: TimerSettings): boolean[] {
  const ticks = startsMs.map(() => false);
  for (let end = settings.minEvents; end <= startsMs.length; end++) {
    const first = end - settings.minEvents;
    if (isSteady(startsMs, first, end, settings)) ticks.fill(true, first, end);
  }
  return ticks;
}

function isSteady(startsMs: readonly number[], first: number, end: number, settings: TimerSettings): boolean {
  let shortest = Number.POSITIVE_INFINITY;
  let longest = 0;
  for (let index = first + 1; index < end; index++) {
    const interval = (startsMs[index] as number) - (startsMs[index - 1] as number);
    shortest = Math.min(shortest, interval);
    longest = Math.max(longest, interval);
  }
  const period = (shortest + longest) / 2;
  return longest >= settings.minInterval && longest - period <= period * settings.tolerance;
}
