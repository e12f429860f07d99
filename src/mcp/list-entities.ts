import { z } from 'zod';
import { DATA_NOTICE } from '../analysis/trajectory/index.ts';
import {
  type Entity,
  FILTERS,
  listClusters,
  listErrorGroups,
  listRuns,
  listSessions,
  listSpans,
  listTasks,
  type Page,
  SORTS,
  type Source,
} from '../reading/index.ts';
import { clusterLine, errorGroupLine, runLine, sessionLine, spanLine, taskLine } from '../reading/row-text.ts';
import { FRAME_CHARACTERS, pageOfText } from './pages.ts';

const asLines =
  <Row>(list: (source: Source, given: unknown) => Promise<Page<Row>>, line: (row: Row) => string) =>
  async (source: Source, given: unknown): Promise<Page<string>> => {
    const page = await list(source, given);
    return { ...page, rows: page.rows.map(line) };
  };

const LISTS = {
  sessions: asLines(listSessions, sessionLine),
  tasks: asLines(listTasks, taskLine),
  runs: asLines(listRuns, runLine),
  spans: asLines(listSpans, (span) => `trace ${span.trace_id} ${spanLine(span)}`),
  error_groups: asLines(listErrorGroups, errorGroupLine),
  clusters: asLines(listClusters, clusterLine),
} satisfies Record<Entity, unknown>;

const ENTITIES = Object.keys(LISTS) as Entity[];

/** The names of an entity's filters, with the values of those that take one of a few. */
export const filterNames = (entity: Entity): string =>
  Object.entries(FILTERS[entity].shape)
    .map(([name, schema]) => {
      const inner = schema.unwrap();
      return inner instanceof z.ZodEnum && name !== 'cause' ? `${name} (${inner.options.join('|')})` : name;
    })
    .join(', ');

export const filtersArgument = (description: string) =>
  z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .default({})
    .describe(`All must match. from and to take a day, an ISO time or a time ago such as 24h or 7d. ${description}`);

export const listArguments = {
  type: z.enum(ENTITIES),
  filters: filtersArgument(ENTITIES.map((entity) => `\n${entity}: ${filterNames(entity)}`).join('')),
  sort: z
    .string()
    .optional()
    .describe(
      `The first is the default.${ENTITIES.map((entity) => `\n${entity}: ${SORTS[entity].join(', ')}`).join('')}`,
    ),
  order: z.enum(['desc', 'asc']).default('desc'),
  limit: z.number().int().min(1).max(200).default(20),
  offset: z.number().int().min(0).default(0),
};

/** As many of the rows as fit in a reply. */
export async function listEntities(
  source: Source,
  { type, filters, ...paging }: z.output<z.ZodObject<typeof listArguments>>,
): Promise<string> {
  const limit = source.settings.mcp.replyCharacters;
  const { rows, total, nextOffset } = await LISTS[type](source, { ...filters, ...paging });
  if (rows.length === 0) return total ? `There are only ${total} ${type}.` : `No ${type} match.`;
  let room = limit - 2 * FRAME_CHARACTERS;
  const shown = rows.filter((row, index) => {
    room -= row.length + 1;
    return room >= 0 || index === 0;
  });
  const end = paging.offset + shown.length;
  const more = shown.length < rows.length || nextOffset !== null ? ` Call again with offset: ${end} for more.` : '';
  const title = `${type} ${paging.offset + 1} to ${end}${total === null ? '' : ` of ${total}`}.${more}`;
  return pageOfText([title, DATA_NOTICE, ...shown].join('\n'), 1, limit).text;
}
