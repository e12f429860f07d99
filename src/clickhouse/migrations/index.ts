import { spans } from './001-spans.ts';
import { sessions } from './002-sessions.ts';
import { daily } from './003-daily.ts';
import { findings } from './004-findings.ts';
import { clusters } from './005-clusters.ts';
import { languageModel } from './006-language-model.ts';
import { traceTimes } from './007-trace-times.ts';
import type { Migration } from './migration.ts';

export const MIGRATIONS: readonly Migration[] = [spans, sessions, daily, findings, clusters, languageModel, traceTimes];
