import type { Dialect } from '../dialect.ts';

/** Pydantic AI. Its older versions give agent and tool spans no operation name. */
export const pydanticAi: Dialect = {
  matches: (_, scope) => scope === 'pydantic-ai',
  keys: {
    agent: ['agent_name'],
    model: ['gen_ai.response.model', 'gen_ai.request.model', 'model_name'],
    cost: ['operation.cost'],
    toolInput: ['tool_arguments'],
    toolOutput: ['tool_response'],
  },

  role({ attributes, raw }) {
    // An output function is how the agent gives its answer, and is written like a tool.
    if (raw.name.startsWith('running output function')) return 'plumbing';
    if (attributes.has('gen_ai.tool.name')) return 'tool';
    if (attributes.has('gen_ai.operation.name')) return undefined;
    return attributes.has('agent_name') ? 'agent' : 'plumbing';
  },
};
