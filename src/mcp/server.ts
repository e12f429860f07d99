import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import type { Logger } from 'pino';
import { z } from 'zod';
import { renderExplanation } from '../analysis/findings/index.ts';
import { DATA_NOTICE, markData } from '../analysis/trajectory/index.ts';
import type { Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';
import { shorten } from '../dialects/shorten.ts';
import { BadRequest, compareRuns, entityText, openSource, type Source } from '../reading/index.ts';
import { causeOf } from '../service/log.ts';
import { exportArguments, exportData } from './export-data.ts';
import { listArguments, listEntities } from './list-entities.ts';
import { pagedReply, pageOfText } from './pages.ts';
import { QUERY_DESCRIPTION, query } from './query.ts';

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

const INSTRUCTIONS = `spanfold holds an AI product's traces as sessions, tasks (what a user set out to do, and its outcome), agent runs and error groups. Count with query, find with listEntities, read with getEntity, and see where a run went wrong with compareRuns. ${DATA_NOTICE}`;
const ERROR_CHARACTERS = 1500;

const id = (meaning: string) => z.string().min(1).max(4096).describe(meaning);
const step = (meaning: string) => z.string().min(1).max(200).describe(meaning);
const page = z.number().int().min(1).default(1).describe('A long reply comes in pages');

export function createMcpServer(store: Store, settings: Settings, log: Logger): McpServer {
  const server = new McpServer({ name: 'spanfold', version }, { instructions: INSTRUCTIONS });
  const limit = settings.mcp.replyCharacters;

  function tool<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    answer: (source: Source, given: z.output<z.ZodObject<Shape>>, signal: AbortSignal) => Promise<string>,
  ): void {
    const accepted = `expected an object with only these keys: ${Object.keys(shape).join(', ')}`;
    const inputSchema: z.ZodObject = z.strictObject(shape, accepted);
    const annotations = { readOnlyHint: name !== 'exportData', destructiveHint: false, openWorldHint: false };
    server.registerTool(name, { description, inputSchema, annotations }, async (given, context) => {
      try {
        const source = await openSource(store, settings);
        const text = await answer(source, given as z.output<z.ZodObject<Shape>>, context.mcpReq.signal);
        return { content: [{ type: 'text', text }] };
      } catch (error) {
        context.mcpReq.signal.throwIfAborted();
        return { isError: true, content: [{ type: 'text', text: explain(name, error as Error) }] };
      }
    });
  }

  /** ClickHouse's messages can quote stored text. */
  function explain(name: string, error: Error): string {
    if (error instanceof BadRequest) return shorten(error.message, ERROR_CHARACTERS);
    if (name !== 'query') log.warn({ tool: name, cause: causeOf(error) }, 'an MCP tool failed');
    return pageOfText(`It failed: ${markData(error.message || causeOf(error), ERROR_CHARACTERS)}`, 1, limit).text;
  }

  tool(
    'listEntities',
    'Lists sessions, tasks, agent runs, spans, error groups or intent clusters, one a line, with filters and paging.',
    listArguments,
    listEntities,
  );
  tool(
    'getEntity',
    "Reads one thing by its id: a run as its steps, a task as its runs with the user's turns between them, a session, an error group (by fingerprint) or a trace. Long texts are cut; getSpanText has them whole.",
    {
      id: id('The id of a run, task, session or trace, or the fingerprint of an error group'),
      step: step('Opens a repeat or a subagent, such as S9 or, in a task, A2:S9').optional(),
      page,
    },
    async (source, given) => pagedReply(await entityText(source, given.id, given.step), given.page, limit),
  );
  tool(
    'getSpanText',
    'Reads the full text of one step of a run or a task, or every attribute of one span of a trace.',
    {
      id: id('The id of a run, task or trace'),
      step: step("A step such as S3, S9.1 or, in a task, A2:S3; in a trace, a span's id"),
      page,
    },
    async (source, given) => pagedReply(await entityText(source, given.id, given.step), given.page, limit),
  );
  tool(
    'compareRuns',
    'Says why a run diverged: the first step where it parts from a typical completed run of the same agent, or from one other run, and what was unusual in it.',
    { id: id('The run to explain'), otherId: id('A run to compare it with').optional(), page },
    async (source, given) =>
      pagedReply(renderExplanation(await compareRuns(source, given.id, given.otherId)), given.page, limit),
  );
  tool(
    'exportData',
    "Writes the runs that match to a new JSON Lines file in spanfold's export folder, for evaluation or training.",
    exportArguments,
    exportData,
  );
  tool('query', QUERY_DESCRIPTION, { sql: z.string().min(1).max(100_000) }, (_, { sql }) => query(store, sql, limit));
  return server;
}
