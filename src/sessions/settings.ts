import type { z } from 'zod';
import { duration, section } from '../config/values.ts';

export const sessionSettings = section({
  idle: duration('30m').describe('A session closes when nothing but timer events has arrived for it for this long.'),
  sweepInterval: duration('40s').describe(
    'How often idle sessions are looked for; never more than half the idle time.',
  ),
  refreshInterval: duration('2m').describe(
    'How often the daily tables, findings and clusters take in newly closed sessions; never more than the idle time.',
  ),
});

export type SessionSettings = z.output<typeof sessionSettings>;

export const sweepIntervalOf = ({ sweepInterval, idle }: SessionSettings): number => Math.min(sweepInterval, idle / 2);
