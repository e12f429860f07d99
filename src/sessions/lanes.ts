/**
 * A lane is a stream of arrivals with one idle clock: a Kafka partition, by its number, or one of these.
 * Imported spans wait for no clock, since the command that stores them also closes their sessions.
 */
export const Lane = { direct: -1, imported: -2 } as const;

/** What an arrival says about its session. The numbers are stored. */
export const Activity = {
  /** Someone is using the session. */
  work: 0,
  /** An event that counts as work unless it proves to be a timer's. */
  event: 1,
  /** A stated timer event, or plumbing whose parent will speak for it. */
  quiet: 2,
  /** No arrival, but an earlier one that was put off because its session was still open. */
  carried: 3,
} as const;
