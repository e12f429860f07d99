import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import type { ConversationReader, Turn } from '../analysis/text/conversation.ts';
import type { Database } from '../clickhouse/database.ts';
import { type Answer, findAnswers, storeAnswers } from './answers.ts';
import { Endpoint } from './endpoint.ts';
import type { LanguageModelSettings } from './settings.ts';

/** A pure analysis of some sessions. It takes a reader for each, so that a session's answers can be removed with it. */
type Analysis<Result> = (readerOf: (sessionId: string) => ConversationReader) => Result;

type ModelReading = <Result>(analyse: Analysis<Result>) => Promise<Result>;

type Questions = Map<string, { sessionId: string; turns: readonly Turn[] }>;

/**
 * Runs an analysis with the language model's readings, and with the offline ones where it gives none. Analysis is
 * synchronous, so it runs twice: once to learn which chats there are, and again with their answers.
 */
export function createModelReading(
  { languageModel: settings, retention }: { languageModel: LanguageModelSettings; retention: number },
  db: Database,
  offline: ConversationReader,
  log: Pick<Logger, 'warn'>,
): ModelReading {
  if (settings.url === undefined) return async (analyse) => analyse(() => offline);
  const endpoint = new Endpoint(settings.url, settings);

  const keyOf = (sessionId: string, turns: readonly Turn[]) =>
    createHash('sha256')
      .update(JSON.stringify([sessionId, settings.name, turns.map(({ user, reply }) => [user, reply])]))
      .digest('hex')
      .slice(0, 32);

  async function ask(questions: Questions): Promise<Answer[]> {
    const deadline = performance.now() + settings.maxWait;
    const answers: Answer[] = [];
    const reasons: Record<string, number> = {};
    await Promise.all(
      Array.from(questions, async ([key, { sessionId, turns }]) => {
        const result = await endpoint.read(turns, deadline);
        if ('reason' in result) reasons[result.reason] = (reasons[result.reason] ?? 0) + 1;
        else answers.push({ key, sessionId, reading: result });
      }),
    );
    if (answers.length < questions.size)
      log.warn({ reasons }, 'the language model left some chats to the offline reader');
    return answers;
  }

  return async (analyse) => {
    const questions: Questions = new Map();
    const offlineResult = analyse((sessionId) => (turns) => {
      const isWorthAsking = turns.length <= settings.maxTurns && turns.some((turn) => turn.user.trim());
      if (isWorthAsking) questions.set(keyOf(sessionId, turns), { sessionId, turns });
      return offline(turns);
    });
    const readings = await findAnswers(db, [...questions.keys()]);
    for (const key of readings.keys()) questions.delete(key);
    const answers = await ask(questions);
    await storeAnswers(db, answers, retention);
    for (const { key, reading } of answers) readings.set(key, reading);
    if (readings.size === 0) return offlineResult;
    return analyse((sessionId) => (turns) => readings.get(keyOf(sessionId, turns)) ?? offline(turns));
  };
}
