import type { SpanRole } from '../../spans/facts.ts';
import { anyStartsWith, type Dialect } from '../dialect.ts';
import { decoded, dig } from '../messages/json.ts';
import { finiteNumber } from '../reading/span-view.ts';
import { setAgent } from '../reading/stated-facts.ts';
import { toTokens } from '../reading/tokens.ts';

const PREFIX = 'langfuse.observation.';
const ROLES = new Map<string | undefined, SpanRole>([
  ['generation', 'model'],
  ['tool', 'tool'],
  ['agent', 'agent'],
  ['embedding', 'embedding'],
  ['retriever', 'retrieval'],
  ['chain', 'plumbing'],
]);

/** Langfuse's SDKs, which write OpenTelemetry spans. */
export const langfuse: Dialect = {
  matches: (keys) => anyStartsWith(keys, PREFIX),
  ids: { session: ['langfuse.session.id'], user: ['langfuse.user.id'] },
  keys: {
    model: [`${PREFIX}model.name`],
    input: [`${PREFIX}input`],
    output: [`${PREFIX}output`],
    toolInput: [`${PREFIX}input`],
    toolOutput: [`${PREFIX}output`],
  },

  role: ({ attributes }) => ROLES.get(attributes.get(`${PREFIX}type`)?.toLowerCase()),

  amend({ attributes, raw }, facts) {
    if (facts.role === 'agent' && attributes.has(`${PREFIX}type`)) setAgent(facts, raw.name);
    const usage = facts.tokens ? undefined : decoded(attributes.get(`${PREFIX}usage_details`));
    if (!usage) return;
    const read = (...names: string[]) => names.map((name) => finiteNumber(dig(usage, name))).find(Boolean);
    facts.tokens = toTokens({
      input: read('input', 'input_tokens', 'prompt_tokens'),
      output: read('output', 'output_tokens', 'completion_tokens'),
      total: read('total', 'total_tokens'),
      cacheRead: read('input_cached_tokens', 'input_cache_read', 'cache_read_input_tokens'),
      cacheWrite: read('input_cache_creation', 'cache_creation_input_tokens'),
      reasoning: read('output_reasoning_tokens', 'output_reasoning'),
    });
  },
};
