import { z } from 'zod';
import { count, duration, list, section, share } from '../../config/values.ts';

const words = (fallback: string[]) => list(z.string().trim().toLowerCase().min(1), fallback);

export const taskSettings = section({
  minSpans: count(3).describe('A stretch with fewer spans than this gets no tasks.'),
  minDuration: duration('1s').describe('A stretch shorter than this gets no tasks.'),
  burstPause: duration('5m').describe('A burst of activity ends after this long without an action.'),
  burstMinActions: count(3).describe('A burst with at least this many actions is a task.'),
  toolPause: duration('10m').describe('A pause this long between MCP or CLI calls starts a new task and a new run.'),
  conversationTail: duration('5m').describe(
    "An action up to this long after a conversation's last reply belongs to that conversation.",
  ),
  sideCallWindow: duration('5s').describe(
    'An AI call that follows another in its trace within this time answers the same message from the user.',
  ),
  veryShort: duration('2s').describe('A conversation shorter than this, with no other evidence, is abandoned.'),
  resultWords: words(['save', 'export', 'copy', 'share', 'download', 'insert', 'apply', 'accept', 'publish']).describe(
    "An action with one of these words in its name puts a conversation's result to use.",
  ),
  positiveScore: share(0.7).describe('A feedback score from this value is positive.'),
  negativeScore: share(0.3).describe('A feedback score up to this value is negative.'),
});

export const timerSettings = section({
  minEvents: count(5)
    .pipe(z.number().min(3))
    .describe('This many actions of one name at a steady interval are timer events.'),
  minInterval: duration('5s').describe('The shortest interval at which actions can be timer events.'),
  tolerance: share(0.1).describe("How far a timer's intervals may differ from its period, as a share of it."),
});

export const funnelSettings = section({
  successStages: words(['share', 'publish', 'export', 'complete']).describe(
    'The funnel stages that make an activity task a success.',
  ),
  failureStages: words(['discard']).describe('The funnel stages that make an activity task struggled.'),
});

export type TimerSettings = z.infer<typeof timerSettings>;
export type TaskSettings = z.infer<typeof taskSettings>;
export type FunnelSettings = z.infer<typeof funnelSettings>;
