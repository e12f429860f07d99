import { boundsOf, parseListQuery, type Source } from '../reading/index.ts';
import type { Scope } from '../reading/overview.ts';
import { type KnownNames, readKnownNames } from '../reading/overview-changes.ts';
import { edgeOf } from '../reading/overview-slots.ts';
import { DAY_MS } from '../sessions/claim.ts';
import { isoDay } from './format.ts';
import { NONE, type Query } from './links.ts';

const DEFAULT_DAYS = 7;

/** What a page was asked for. */
export interface Visit {
  source: Source;
  path: string;
  /** The URL's query, without its empty values. */
  query: Record<string, string>;
}

/** A visit to a page that shows a period. */
export interface ScopedVisit extends Visit {
  /** The query's own scope, with the default period if it names none. */
  scope: Scope;
  /** The default period was moved back to the latest data. */
  isOld: boolean;
  names: KnownNames;
}

export const scopeIn = ({ from, to, service, environment }: Visit['query']): Scope => ({
  from,
  to,
  service,
  environment,
});

/** The query as the lists take it. */
export const filtersIn = (query: Query): Query =>
  Object.fromEntries(Object.entries(query).map(([name, value]) => [name, value === NONE ? '' : value]));

export async function withScope(visit: Visit, table: Parameters<typeof edgeOf>[1]): Promise<ScopedVisit> {
  const given = scopeIn(visit.query);
  parseListQuery('sessions', given);
  const hasPeriod = Boolean(given.from ?? given.to);
  const [names, lastMs] = await Promise.all([
    readKnownNames(visit.source),
    hasPeriod ? undefined : edgeOf(visit.source, table, 'last'),
  ]);
  const recent = { from: `${DEFAULT_DAYS}d` };
  const isOld = lastMs !== undefined && lastMs < boundsOf(recent).fromMs;
  const period = isOld ? { from: isoDay(lastMs - (DEFAULT_DAYS - 1) * DAY_MS), to: isoDay(lastMs + DAY_MS) } : recent;
  return { ...visit, scope: hasPeriod ? given : { ...given, ...period }, isOld, names };
}
