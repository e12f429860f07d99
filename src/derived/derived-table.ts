import type { Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';

/** Tables made from `stretches`. Two processes may refresh one at once, and a refresh may stop halfway and be repeated. */
export interface DerivedTable {
  name: string;
  /**
   * Takes in the rows of `stretches` whose `written` is later than `since`, in microseconds; some were seen before.
   * A row that no longer holds a stretch is still there, empty. `version` is ClickHouse's clock before anything was read.
   */
  refresh(db: Database, changed: { since: number; version: number }, settings: Settings): Promise<void>;
}
