import type { Dialect } from './dialect.ts';
import { aiSdk } from './emitters/ai-sdk.ts';
import { claudeAgentSdk } from './emitters/claude-agent-sdk.ts';
import { claudeCode } from './emitters/claude-code.ts';
import { cli } from './emitters/cli.ts';
import { genAi } from './emitters/gen-ai.ts';
import { googleAdk } from './emitters/google-adk.ts';
import { langChain } from './emitters/langchain.ts';
import { langfuse } from './emitters/langfuse.ts';
import { logfire } from './emitters/logfire.ts';
import { mcp } from './emitters/mcp.ts';
import { openInference } from './emitters/openinference.ts';
import { openLlmetry } from './emitters/openllmetry.ts';
import { pydanticAi } from './emitters/pydantic-ai.ts';
import { strands } from './emitters/strands.ts';
import { unknownEmitter } from './emitters/unknown-emitter.ts';

/** The most specific first: an earlier dialect's answer wins. */
export const DIALECTS: readonly Dialect[] = [
  aiSdk,
  claudeCode,
  claudeAgentSdk,
  googleAdk,
  strands,
  pydanticAi,
  logfire,
  mcp,
  langChain,
  openInference,
  genAi,
  openLlmetry,
  langfuse,
  cli,
  unknownEmitter,
];
