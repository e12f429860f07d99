import type { ConversationReading } from '../analysis/text/conversation.ts';
import { type Database, valueTable } from '../clickhouse/database.ts';

export interface Answer {
  /** A hash of the session id, the model and the chat. */
  key: string;
  sessionId: string;
  reading: ConversationReading;
}

const KEYS_PER_QUERY = 5000;

/** Where two processes both asked, the first answer stands. */
export async function findAnswers(db: Database, keys: readonly string[]): Promise<Map<string, ConversationReading>> {
  const found = new Map<string, ConversationReading>();
  for (let start = 0; start < keys.length; start += KEYS_PER_QUERY) {
    const rows = await db.rows<{ key: string; first: string }>(`
      SELECT key, argMin(reading, (written_at, reading)) AS first FROM language_model_answers
      WHERE key IN (${valueTable('key String', keys.slice(start, start + KEYS_PER_QUERY))}) GROUP BY key`);
    for (const { key, first } of rows) found.set(key, JSON.parse(first));
  }
  return found;
}

export function storeAnswers(db: Database, answers: readonly Answer[], retention: number): Promise<void> {
  const expires = Math.ceil((Date.now() + retention) / 1000);
  const rows = answers.map(({ key, sessionId, reading }) => ({
    key,
    session_id: sessionId,
    reading: JSON.stringify(reading),
    expires,
  }));
  return db.insert('language_model_answers', rows);
}
