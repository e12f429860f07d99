import { hash } from 'node:crypto';
import type { Database } from '../clickhouse/database.ts';
import type { Span } from '../spans/span.ts';

/** How often a writer reads the list. */
export const FORGOTTEN_POLL_MS = 2000;

/** What `forgotten` holds in place of the id itself. */
export const userMark = (userId: string): string => hash('sha256', userId);

/** The people whose data was removed, so that a replay or a second import does not bring it back. */
export class Forgotten {
  private readonly db: Database;
  /** When each user was forgotten, by `userMark`. What they do later is stored as usual. */
  private readonly users = new Map<string, number>();
  private readonly traces = new Set<string>();
  private latest = 0;

  constructor(db: Database) {
    this.db = db;
  }

  covers({ traceId, facts, startMs }: Span): boolean {
    if (this.latest === 0) return false;
    return (
      this.traces.has(traceId) ||
      (!!facts.user && startMs <= this.latest && startMs <= (this.users.get(userMark(facts.user)) ?? -1))
    );
  }

  async refresh(): Promise<void> {
    const rows = await this.db.rows<{ user_mark: string; trace_ids: string[]; at: number }>(
      'SELECT user_mark, trace_ids, at FROM forgotten WHERE at > {latest:UInt64} ORDER BY at',
      { latest: this.latest },
    );
    for (const { user_mark, trace_ids, at } of rows) {
      this.users.set(user_mark, at);
      for (const traceId of trace_ids) this.traces.add(traceId);
      this.latest = at;
    }
  }
}
