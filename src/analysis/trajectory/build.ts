import { createTextReader } from '../../dialects/index.ts';
import type { AttributeSettings } from '../../dialects/settings.ts';
import type { RawSpan } from '../../spans/raw-span.ts';
import type { AiCall } from '../calls/index.ts';
import type { Run, RunParts } from '../runs/index.ts';
import { outline } from '../runs/outline.ts';
import type { Stretch } from '../stretch/index.ts';
import type { Task } from '../tasks/index.ts';
import { StepWriter, spanFields, type TextOf } from './step-writer.ts';
import type { EndStep, RunTrajectory, Step, TaskTrajectory, Turns } from './steps.ts';

/** The trajectories of one stretch, as `readStretch` returns it. */
export interface Trajectories {
  run(runId: string): RunTrajectory | undefined;
  task(taskId: string): TaskTrajectory | undefined;
}

/** `raws` are the spans whose text is wanted. A step whose span is not among them has the short text of its facts. */
export type TrajectoryReader = (stretch: Stretch, raws: readonly RawSpan[]) => Trajectories;

export function createTrajectoryReader(settings: AttributeSettings): TrajectoryReader {
  const readText = createTextReader(settings);
  return (stretch, raws) => {
    const byId = new Map(raws.map((raw) => [raw.traceId + raw.spanId, raw]));
    const runs = new Map(stretch.runs.map((run) => [run.row.run_id, run]));
    const textOf: TextOf = ({ span }) => {
      const raw = byId.get(span.traceId + span.spanId);
      return raw && readText(raw);
    };
    return {
      run(runId) {
        const run = runs.get(runId);
        return run && runTrajectory(run, stretch, textOf);
      },
      task(taskId) {
        const found = stretch.tasks.find(({ row }) => row.task_id === taskId);
        return found && taskTrajectory(found, stretch, textOf);
      },
    };
  };
}

function writeSteps(parts: RunParts, { tree, calls }: Stretch, textOf: TextOf) {
  const entries = outline(parts, tree.nodes, calls.scopes);
  const writer = new StepWriter(entries, textOf, calls.scopes);
  return { writer, steps: entries.map((entry) => writer.write(entry)) };
}

function runTrajectory(run: Run, stretch: Stretch, textOf: TextOf): RunTrajectory {
  const { shape: _, ...row } = run.row;
  const { writer, steps } = writeSteps(run, stretch, textOf);
  const level = run.tools[0]?.within;
  const own = run.ai.filter((call) => call.kind !== 'embedding' && call.within === level);
  const lastCall = own.findLast((call) => call.kind === 'model');
  const lastTool = run.tools.findLast((tool) => tool.within === level);
  const agent = run.tops.find(({ span }) => span.facts.role === 'agent' && span.facts.reply);
  const agentReply = () => (agent && (textOf(agent)?.response().text ?? agent.span.facts.reply)) ?? '';
  const end: EndStep = {
    kind: 'end',
    ref: `S${steps.length + 1}`,
    startMs: row.start_time + row.duration_ms,
    result: row.result,
    reason: row.reason,
    lastTool: lastTool ? { step: writer.refOf(lastTool), name: lastTool.name } : null,
    reply: (lastCall && writer.response(lastCall).text) || (lastCall && row.result !== 'completed' ? '' : agentReply()),
  };
  const instructions = own[0]?.layers.map((layer) => textOf(layer)?.instructions()).find(Boolean) ?? '';
  return { type: 'run', run: row, instructions, steps: [...steps, end] };
}

function taskTrajectory({ task, row }: Stretch['tasks'][number], stretch: Stretch, textOf: TextOf): TaskTrajectory {
  const parts = task.kind === 'activity' ? [actions(task)] : runsAndTurns(task, stretch, textOf);
  const own = new Set(task.runs);
  const continues = ({ row: run }: Run) =>
    run.start_time < task.startMs && run.start_time + run.duration_ms > task.startMs;
  return {
    type: 'task',
    task: row,
    parts: parts.map((part, position) => ({ ...part, label: `A${position + 1}` })),
    continuingRuns: stretch.runs
      .filter((run) => task.kind !== 'activity' && !own.has(run) && continues(run) && row.surfaces.length <= 1)
      .filter((run) => run.row.surface === task.spans[0].surface && run.chat === task.spans[0].chat)
      .map((run) => run.row.run_id),
  };
}

function actions({ spans }: Task): Turns {
  const steps = spans.map(
    (node, position): Step => ({
      kind: 'other',
      ref: `S${position + 1}`,
      ...spanFields(node),
      type: 'action',
      name: node.span.name,
      retrieval: null,
      decision: null,
    }),
  );
  return { type: 'turns', steps };
}

function runsAndTurns(task: Task, stretch: Stretch, textOf: TextOf): (RunTrajectory | Turns)[] {
  const inRuns = new Set(stretch.runs.flatMap((run) => run.ai));
  const loose = task.kind === 'tool' ? [] : task.ai.filter((call) => !inRuns.has(call));
  const startOf = (item: Run | AiCall) => ('row' in item ? item.row.start_time : item.node.startMs);
  const groups: (Run | AiCall[])[] = [];
  for (const item of [...task.runs, ...loose].sort((a, b) => startOf(a) - startOf(b))) {
    const last = groups.at(-1);
    if ('row' in item) groups.push(item);
    else if (Array.isArray(last)) last.push(item);
    else groups.push([item]);
  }
  return groups.map((group) =>
    Array.isArray(group)
      ? { type: 'turns', steps: writeSteps({ tops: [], ai: group, tools: [] }, stretch, textOf).steps }
      : runTrajectory(group, stretch, textOf),
  );
}
