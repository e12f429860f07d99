import { addTo } from '../../collections/group-by.ts';
import { sortInPlace } from '../../collections/sort-in-place.ts';
import type { SpanNode } from '../tree/index.ts';
import type { Task } from './task.ts';

type Place = Pick<SpanNode, 'chat' | 'surface'>;

export const chatLane = (chat: string) => `chat ${chat}`;
export const surfaceLane = (surface: string) => `surface ${surface}`;

export const sameLane = (a: Place, b: Place) => a.chat === b.chat && (a.chat !== '' || a.surface === b.surface);

/** Tasks are found within a chat where there is one, and within a surface otherwise. */
export const laneOf = ({ chat, surface }: Place) => (chat ? chatLane(chat) : surfaceLane(surface));

export interface Mark {
  lane: string;
  atMs: number;
  task: Task;
}

/** Says which task was under way in a lane at a given time, in logarithmic time. */
export class Timeline {
  /** Each mark comes with the task that lasts longest among it and the marks before it. */
  private readonly lanes = new Map<string, (Mark & { longest: Task })[]>();

  constructor(marks: readonly Mark[]) {
    for (const { lane, atMs, task } of sortInPlace([...marks], (a, b) => a.atMs - b.atMs)) {
      const before = this.lanes.get(lane)?.at(-1)?.longest;
      addTo(this.lanes, lane, { lane, atMs, task, longest: before && before.endMs > task.endMs ? before : task });
    }
  }

  /** The task with the latest mark at or before this time. */
  latest(lane: string, atMs: number): Task | undefined {
    return this.find(lane, atMs)?.task;
  }

  /** As `latest`, among the tasks that had not ended more than `tailMs` before. */
  open(lane: string, atMs: number, tailMs: number): Task | undefined {
    const mark = this.find(lane, atMs);
    return mark && [mark.task, mark.longest].find((task) => atMs <= task.endMs + tailMs);
  }

  private find(lane: string, atMs: number) {
    const marks = this.lanes.get(lane) ?? [];
    let low = 0;
    for (let high = marks.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((marks[middle] as Mark).atMs <= atMs) low = middle + 1;
      else high = middle;
    }
    return low > 0 ? marks[low - 1] : undefined;
  }
}

/** Marks a task, in its chat and on its surface, at each of the user's messages or else at its start. */
export function marksOf(task: Task): Mark[] {
  const nodes = task.turns.length > 0 ? task.turns.map((turn) => turn.call.node) : [task.spans[0]];
  const marks: Mark[] = [];
  for (const { chat, surface, startMs } of nodes) {
    const atMs = marks.length === 0 ? task.startMs : startMs;
    marks.push({ lane: surfaceLane(surface), atMs, task });
    if (chat) marks.push({ lane: chatLane(chat), atMs, task });
  }
  return marks;
}
