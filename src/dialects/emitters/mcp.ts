import { SpanKind } from '../../spans/raw-span.ts';
import { anyStartsWith, type Dialect } from '../dialect.ts';
import { parseJson } from '../messages/json.ts';
import { markFailed } from '../reading/tool-facts.ts';

const ARGUMENT = 'mcp.request.argument.';
const SESSION = 'mcp.session.id';
const INVALID_PARAMS = -32602;

/** MCP clients and servers: OpenTelemetry's conventions, Sentry and Shinzo. */
export const mcp: Dialect = {
  matches: (keys) => anyStartsWith(keys, 'mcp.method.name', 'mcp.tool.name'),
  ids: { session: [SESSION] },
  keys: {
    toolName: ['mcp.tool.name'],
    toolOutput: ['mcp.tool.result.content'],
    rpcCode: ['rpc.response.status_code', 'rpc.jsonrpc.error_code', 'mcp.error.code', 'error.type'],
  },

  role: ({ attributes }) =>
    (attributes.get('mcp.method.name') ?? 'tools/call') === 'tools/call' ? 'tool' : 'plumbing',

  toolInput({ attributes }) {
    const entries = attributes.layout.keys.flatMap((key, position) => {
      if (!key.startsWith(ARGUMENT)) return [];
      const text = attributes.at(position);
      return [[key.slice(ARGUMENT.length), parseJson(text) ?? text]];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  },

  amend(span, facts) {
    const { attributes, raw } = span;
    const code = span.number('rpcCode');
    if (code !== undefined && code < 0) facts.rpcCode = code;
    // A client's call is a step of the app's own agent, in that agent's session.
    const isClient = raw.kind === SpanKind.client;
    if (isClient && facts.session === attributes.get(SESSION)) facts.session = undefined;
    if (!facts.tool) return;
    if (!isClient) facts.kind = 'mcp';
    if (attributes.get('mcp.tool.result.is_error') === 'true') markFailed(span, facts);
    if (facts.rpcCode === INVALID_PARAMS || facts.failure?.includes(`MCP error ${INVALID_PARAMS}`)) {
      facts.tool.invalid = true;
    }
  },
};
