import { z } from 'zod';
import { count, duration, section } from '../../config/values.ts';
import { priceSettings } from '../calls/settings.ts';
import { errorSettings } from '../errors/settings.ts';
import { funnelSettings, taskSettings, timerSettings } from '../tasks/settings.ts';
import { treeSettings } from '../tree/settings.ts';

const stretchSettings = section({
  gap: duration('30m').describe(
    "A gap this long in a session's span times starts a new stretch, which no task crosses.",
  ),
  maxDuration: duration('24h').describe('A stretch is cut when it has lasted this long.'),
  maxSpans: count(100_000).describe('A stretch is cut when it holds this many spans.'),
});

/** The sections of the settings that the analysis reads. */
export const analysisSettings = z.object({
  stretches: stretchSettings,
  tasks: taskSettings,
  timers: timerSettings,
  funnels: funnelSettings,
  errors: errorSettings,
  traces: treeSettings,
  prices: priceSettings,
});

export type AnalysisSettings = z.infer<typeof analysisSettings>;
