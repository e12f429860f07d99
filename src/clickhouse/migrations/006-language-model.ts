import { DURABLE, type Migration } from './migration.ts';

export const languageModel: Migration = {
  version: 6,
  name: 'language-model',
  statements: [
    `CREATE TABLE IF NOT EXISTS language_model_answers (
      key String COMMENT 'A hash of the session id, the model and the chat', session_id String,
      reading String COMMENT 'The validated answer, as JSON' CODEC(ZSTD(1)),
      written_at DateTime64(6, 'UTC') DEFAULT now64(6), expires DateTime('UTC')
    )
    ENGINE = MergeTree ORDER BY key TTL expires SETTINGS ${DURABLE}`,
  ],
};
