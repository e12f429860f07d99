/**
 * The one set of queries behind the command line, MCP and the pages. Each takes the `Source` that `openSource` gives.
 * A list takes its filters and paging unchecked, such as a URL's query, and throws `BadRequest` for a wrong one.
 * Results are plain JSON, with times in milliseconds since 1970. A `get` gives undefined for an unknown id.
 */
export { type ClusterSummary, listClusters } from './clusters.ts';
export { boundsOf, type Page, startsIn } from './conditions.ts';
export { entityText } from './entity-text.ts';
export {
  type ErrorExample,
  type ErrorGroupDetail,
  type ErrorGroupSummary,
  getErrorGroup,
  listErrorGroups,
} from './error-groups.ts';
export {
  BadRequest,
  type Entity,
  FILTERS,
  type Filters,
  type ListQuery,
  type Period,
  parseListQuery,
  parseRequest,
  SORTS,
} from './filters.ts';
export { compareRuns, getRun, listRuns, type RunDetail, type RunSummary, readRuns } from './runs.ts';
export { getSession, listSessions, type SessionDetail, type SessionSummary } from './sessions.ts';
export { openSource, type Source } from './source.ts';
export type { SpanSummary } from './span-summary.ts';
export { getSpan, getTrace, listSpans, type SpanDetail, type TraceDetail } from './spans.ts';
export { getTask, listTasks, type TaskDetail, type TaskSpan, type TaskSummary } from './tasks.ts';
