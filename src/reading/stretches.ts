import type { Run } from '../analysis/runs/index.ts';
import { createRules, readStretch, type Stretch } from '../analysis/stretch/index.ts';
import { type TaskTurn, taskId } from '../analysis/tasks/index.ts';
import type { ConversationReader } from '../analysis/text/conversation.ts';
import { createTrajectoryReader, type Trajectories } from '../analysis/trajectory/index.ts';
import type { SpanNode } from '../analysis/tree/index.ts';
import { groupBy } from '../collections/group-by.ts';
import { gather } from '../sessions/gather.ts';
import { sessionParts } from '../sessions/layout.ts';
import { readRawSpans } from '../sessions/raw-spans.ts';
import { inSlots, inTraces, type Slot, type StoredSpan } from '../sessions/stored-spans.ts';
import type { Source } from './source.ts';

/** Where a task or a run is stored. */
export interface Placed extends Slot {
  session_id: string;
}

/** Each stored task starts where it is stored as starting, whichever reader chose that. No model is loaded or asked. */
const storedBoundaries =
  (sessionId: string, taskIds: ReadonlySet<string>): ConversationReader =>
  (turns) => ({
    turns: (turns as TaskTurn[]).map(({ call }) => ({
      startsTask: taskIds.has(taskId(sessionId, 'conversation', call.node)),
      signals: [],
    })),
    goals: [],
  });

/**
 * Analyses again the stretches around these places, for the spans behind their rows. Only their structure is right:
 * intents, signals and outcomes must come from the stored rows.
 */
export async function reopenStretches(
  { spansDb, settings }: Source,
  places: readonly Placed[],
  taskIds: ReadonlySet<string> = new Set(),
): Promise<Stretch[]> {
  const changes = places.map(({ bucket, claim }) => ({ bucket, claim, traceId: '' }));
  const { subjects } = await gather(spansDb, changes, settings);
  const rules = createRules(settings, storedBoundaries('', taskIds), () => '');
  return subjects
    .flatMap((subject) => sessionParts(subject, settings))
    .flatMap(({ sessionId, stretches }) =>
      stretches.map((spans) =>
        readStretch(
          { sessionId, spans, feedback: [] },
          { ...rules, readConversation: storedBoundaries(sessionId, taskIds) },
        ),
      ),
    );
}

export const nodesOfRun = ({ tops, ai, tools }: Run): SpanNode[] => [
  ...tops,
  ...ai.map((call) => call.node),
  ...tools.map((tool) => tool.anchor),
];

export interface Shown {
  stretch: Stretch;
  /** Text is read for the traces of these spans. */
  nodes: readonly SpanNode[];
}

/** Reads the text of all of them in one query, and gives each one's trajectories. */
export async function withText({ spansDb, settings }: Source, shown: readonly Shown[]): Promise<Trajectories[]> {
  const traceIds = new Set(shown.flatMap(({ nodes }) => nodes.map((node) => node.span.traceId)));
  const slots = new Map<string, Slot>();
  for (const { span } of shown.flatMap(({ stretch }) => stretch.tree.nodes)) {
    const { bucket, claim } = span as StoredSpan;
    if (traceIds.has(span.traceId)) slots.set(`${bucket} ${claim}`, { bucket, claim });
  }
  const raws =
    slots.size > 0 ? await readRawSpans(spansDb, `${inSlots([...slots.values()])} AND ${inTraces(traceIds)}`) : [];
  const byTrace = groupBy(raws, (raw) => raw.traceId);
  const read = createTrajectoryReader(settings.attributes);
  return shown.map(({ stretch, nodes }) =>
    read(
      stretch,
      [...new Set(nodes.map((node) => node.span.traceId))].flatMap((traceId) => byTrace.get(traceId) ?? []),
    ),
  );
}
