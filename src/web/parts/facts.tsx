import { joined } from '../../analysis/trajectory/format.ts';
import type { Entity } from '../../reading/index.ts';
import { cost, number } from '../format.ts';
import { ALL_TIME, listHref, type Query, sessionHref } from '../links.ts';

/** A link from one row to others like it, which may be of any age. */
export const related = (entity: Entity, filters: Query, text: string) =>
  text && <a href={listHref(entity, { from: ALL_TIME, ...filters })}>{text}</a>;

export const sessionLink = (id: string) => <a href={sessionHref(id)}>{id}</a>;

export const usageFacts = (row: { input_tokens: number; output_tokens: number; cost_usd: number | null }) =>
  row.input_tokens + row.output_tokens > 0 || row.cost_usd !== null
    ? {
        Tokens: `${number(row.input_tokens)} in, ${number(row.output_tokens)} out`,
        Cost: row.cost_usd === null ? 'no price known' : cost(row.cost_usd),
      }
    : {};

export const originFacts = (row: { service: string; environment: string; release: string; user_id?: string }) => ({
  User: related('sessions', { user_id: row.user_id }, row.user_id ?? ''),
  Service: joined(', ', row.service, row.environment, row.release),
});
