import type { SpanFacts } from '../../spans/facts.ts';
import type { Dialect } from '../dialect.ts';
import { asText, decoded, isObject, type JsonObject, parseJson } from '../messages/json.ts';
import { hashId } from '../reading/hash.ts';
import type { SpanView } from '../reading/span-view.ts';
import { setAgent } from '../reading/stated-facts.ts';
import { markFailed } from '../reading/tool-facts.ts';

const ID_IN_METADATA =
  /"(user_?[iI]d|session_?[iI]d|thread_id|conversation_id|lc_agent_name)":\s*("(?:[^"\\]|\\.){1,256}"|\d{1,30})/g;
const IS_GRAPH = /"ls_integration": ?"langgraph"/;

/** LangChain and LangGraph, through OpenInference or OpenLLMetry. */
export const langChain: Dialect = {
  matches: (_, scope) => /instrumentation[-.]langchain/.test(scope),
  keys: { agent: ['traceloop.association.properties.lc_agent_name'] },

  /** OpenInference calls any node with "agent" in its name an agent, and the one that calls the model usually is. */
  role: ({ attributes }) => (attributes.get('openinference.span.kind') === 'AGENT' ? 'plumbing' : undefined),

  toolOutput(span) {
    const content = toolMessage(span)?.content;
    return content === undefined ? undefined : asText(content);
  },

  amend(span, facts) {
    const metadata = span.attributes.get('metadata') ?? '';
    readMetadata(metadata, facts);
    // The graph's own span, which is in none of its nodes, is named after the graph.
    if (IS_GRAPH.test(metadata) && !metadata.includes('"langgraph_node"')) setAgent(facts, span.raw.name);
    const message = facts.tool && toolMessage(span);
    if (!facts.tool || !message) return;
    if (typeof message.tool_call_id === 'string') facts.tool.id ??= hashId(message.tool_call_id);
    if (message.status === 'error') markFailed(span, facts);
  },
};

/** A tool's output is a serialised ToolMessage. */
function toolMessage(span: SpanView): JsonObject | undefined {
  let value = decoded(span.text('toolOutput'));
  for (const wrapper of ['output', 'kwargs', 'data']) {
    if (isObject(value) && isObject(value[wrapper])) value = value[wrapper];
  }
  return isObject(value) && 'tool_call_id' in value ? value : undefined;
}

function readMetadata(metadata: string, facts: SpanFacts): void {
  for (const [, key = '', json = ''] of metadata.matchAll(ID_IN_METADATA)) {
    const value = json.startsWith('"') ? asText(parseJson(json)).trim() : json;
    if (!value) continue;
    if (key === 'lc_agent_name') setAgent(facts, value);
    else if (key.startsWith('user')) facts.user ??= value;
    else if (key.startsWith('session')) facts.session ??= value;
    else facts.chat ??= value;
  }
}
