import type { Dialect } from '../dialect.ts';

/** The Claude Agent SDK through OpenInference. It has no model spans: the agent's span holds the usage. */
export const claudeAgentSdk: Dialect = {
  matches: (_, scope) => /claude.agent.sdk/.test(scope),
  kind: 'claude_agent',

  amend(span, facts) {
    // The instrumentation closes the span of a call that was still running when the stream ended.
    if (facts.tool && /^Abandoned\b|^Tool span abandoned/i.test(span.raw.statusMessage)) {
      facts.tool.pending = true;
      facts.benign = true;
    }
  },
};
