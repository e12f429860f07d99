/**
 * Several processes may run a migration at once, or stop halfway, so each statement must be safe to repeat.
 * A released migration is never edited. Write `ENGINE = ...MergeTree`; it is made `Replicated` for a cluster.
 */
export interface Migration {
  version: number;
  name: string;
  statements: string[];
}

/** Table settings by which an acknowledged insert, and a merge that replaces it, survive a loss of power. */
export const DURABLE = 'fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1';
