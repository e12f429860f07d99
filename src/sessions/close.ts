import type { Logger } from 'pino';
import type { StretchRow } from '../analysis/rows.ts';
import { type AnalysisSettings, analyseStretch, type Rules } from '../analysis/stretch/index.ts';
import type { Database } from '../clickhouse/database.ts';
import type { Place } from './due.ts';
import { gather } from './gather.ts';
import { type SessionPart, sessionParts, slotRows } from './layout.ts';
import { findFeedback, outwardFeedback, passOn } from './ratings.ts';
import type { SessionSettings } from './settings.ts';
import { supersede } from './stored-spans.ts';
import { writeStretches } from './stretch-rows.ts';
import type { Change } from './subject.ts';

/** Runs an analysis with the rules. With a language model it runs twice: to learn what to ask, then with the answers. */
export type WithRules = <Result>(analyse: (rulesFor: (sessionId: string) => Rules) => Result) => Promise<Result>;

export interface Closer {
  db: Database;
  settings: AnalysisSettings & { session: SessionSettings };
  withRules: WithRules;
  log: Logger;
}

export interface Closed {
  sessions: number;
  /** Spans in other stretches that these sessions gave feedback on. */
  rated: Place[];
}

/**
 * Read, analyse, write. Any process may do this for any session at any time: the rows depend on the spans alone,
 * and of two writers the one that began reading last wins.
 */
export async function closeSessions(
  { db, settings, withRules, log }: Closer,
  changes: readonly Change[],
): Promise<Closed> {
  const version = await db.now();
  const { subjects, strays } = await gather(db, changes, settings);
  const parts = subjects.flatMap((subject) => sessionParts(subject, settings));
  const feedbackFor = await findFeedback(db, parts);

  function analyse({ sessionId, stretches }: SessionPart, rules: Rules): StretchRow[] | undefined {
    try {
      return stretches.map((spans) => analyseStretch({ sessionId, spans, feedback: feedbackFor(spans) }, rules));
    } catch (error) {
      // It would fail again at every sweep, and hold up all other sessions. Its spans stay, for `reprocess`.
      log.error({ session: sessionId, err: error }, 'could not analyse a session; please report this');
      return undefined;
    }
  }
  const results = await withRules((rulesFor) => parts.map((part) => analyse(part, rulesFor(part.sessionId))));

  const rows = parts.flatMap((part, index) => (results[index] ? slotRows(part, results[index], settings) : []));
  await writeStretches(db, rows, version);
  await supersede(db, strays);
  const sessions = results.filter((stretches) => stretches?.length).length;
  return { sessions, rated: await passOn(db, parts.flatMap(outwardFeedback)) };
}
