import { getErrorGroup, getRun, getSession, getTask, getTrace, type Source } from '../reading/index.ts';
import { errorHref, runHref, sessionHref, taskHref, traceHref } from './links.ts';

const KINDS = [
  [getSession, sessionHref],
  [getRun, runHref],
  [getTask, taskHref],
  [getTrace, traceHref],
  [getErrorGroup, errorHref],
] as const;

/** The page of whatever has this id. */
export async function findPage(source: Source, id: string): Promise<string | undefined> {
  for (const [get, hrefOf] of KINDS) if (await get(source, id)) return hrefOf(id);
  return undefined;
}
