import type { Entity } from '../reading/index.ts';

export type Query = Record<string, string | number | undefined>;

/** As `from`, it leaves the period open at its start. */
export const ALL_TIME = '1970-01-01';
/** As a filter's value, it matches the rows that have none. A form's empty field matches all. */
export const NONE = '(none)';

export const LIST_PATHS: Record<Entity, string> = {
  sessions: '/sessions',
  tasks: '/tasks',
  runs: '/runs',
  spans: '/spans',
  error_groups: '/errors',
  clusters: '/intents',
};

export function href(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given as [string, string][])}` : path;
}

export const listHref = (entity: Entity, query: Query): string => href(LIST_PATHS[entity], query);

/** A session's id is any text, and as part of a path `..` would be lost. The other ids are the product's own. */
export const sessionHref = (id: string): string => href('/session', { id });
export const taskHref = (id: string): string => `/tasks/${id}`;
export const runHref = (id: string): string => `/runs/${id}`;
export const errorHref = (fingerprint: string): string => `/errors/${fingerprint}`;
export const traceHref = (id: string, span?: string): string =>
  href(`/traces/${id}`, { span: span || undefined }) + (span ? '#span' : '');
