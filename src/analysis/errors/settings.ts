import type { z } from 'zod';
import { count, section } from '../../config/values.ts';

export const errorSettings = section({
  stackFrames: count(3).describe("How many top frames of the app's own code identify a stack trace."),
  groupMinUsers: count(3).describe('An error group is listed once this many different users have hit it.'),
  groupWindowDays: count(7).describe("The days, ending on a row's day, in which those users are counted."),
});

export type ErrorSettings = z.infer<typeof errorSettings>;
