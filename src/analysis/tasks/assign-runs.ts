import type { Run } from '../runs/index.ts';
import type { Task } from './task.ts';
import { laneOf, type Mark, marksOf, Timeline } from './timeline.ts';

/**
 * Gives each run to the latest conversation or tool task, in its chat or else on its surface, that had started by its
 * first tool call; failing that, to the task there whose time holds it.
 */
export function assignRuns(tasks: readonly Task[], runs: readonly Run[]): void {
  if (runs.length === 0) return;
  const starts: Mark[] = [];
  for (const task of tasks) {
    for (const { lane } of marksOf(task)) {
      const last = starts.at(-1);
      if (last?.task !== task || last.lane !== lane) starts.push({ lane, atMs: task.startMs, task });
    }
  }
  const started = new Timeline(starts.filter(({ task }) => task.kind !== 'activity'));
  const activities = new Timeline(starts.filter(({ task }) => task.kind === 'activity'));
  for (const run of runs) {
    const lane = laneOf({ chat: run.chat, surface: run.row.surface });
    const task = started.latest(lane, run.firstToolCallMs) ?? activities.open(lane, run.firstToolCallMs, 0);
    task?.runs.push(run);
  }
}
