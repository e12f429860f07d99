import { ORIGIN, timesAsMs, where } from './conditions.ts';
import type { Scope } from './overview.ts';
import type { Source } from './source.ts';

export interface Origin {
  service: string;
  environment: string;
}

export interface NewError extends Origin {
  fingerprint: string;
  error_type: string;
  message: string;
  users: number;
  failures: number;
  first_seen: number;
}

export interface RisingOperation extends Origin {
  operation: string;
  surface: string;
  /** Of the operation's users, those who hit an error. */
  share: number;
  share_before: number;
}

/** What changed in the last 7 days with traffic, whatever the period. */
export interface Changes {
  /** The first of those days, as `YYYY-MM-DD`, and the first of the 7 before them. */
  since: string;
  before: string;
  newErrors: NewError[];
  rising: RisingOperation[];
}

const SHOWN = 8;

export async function readChanges({ db }: Source, scope: Scope): Promise<Changes> {
  const { sql, parameters } = where(scope, ORIGIN);
  const [[days], newErrors, rising] = await Promise.all([
    db.rows<{ since: string; before: string }>(
      "SELECT max(day) - 6 AS since, max(day) - 13 AS before FROM daily_totals WHERE day <= toDate(now(), 'UTC')",
    ),
    db.rows<NewError>(
      `SELECT * ${timesAsMs('first_seen')} FROM new_errors WHERE ${sql} ORDER BY users DESC, fingerprint LIMIT ${SHOWN}`,
      parameters,
    ),
    db.rows<RisingOperation>(
      `SELECT * FROM error_trends WHERE trend = 'rising' AND ${sql} ORDER BY z DESC, operation LIMIT ${SHOWN}`,
      parameters,
    ),
  ]);
  return { since: days?.since ?? '', before: days?.before ?? '', newErrors, rising };
}

/** The names seen in the last days with traffic, to offer in filters. */
export type KnownNames = Record<'service' | 'environment' | 'surface' | 'agent', string[]>;

export async function readKnownNames({ db }: Source): Promise<KnownNames> {
  const names = (column: string) => `arraySort(arrayFilter(name -> name != '', groupUniqArrayArray(200)(${column})))`;
  const [known] = await db.rows<KnownNames>(
    `SELECT
      ${names('operations.service')} AS service, ${names('operations.environment')} AS environment,
      ${names('operations.surface')} AS surface, ${names('models.agent')} AS agent
    FROM daily_totals WHERE day IN (SELECT DISTINCT day FROM daily_totals ORDER BY day DESC LIMIT 30)`,
  );
  return known as KnownNames;
}
