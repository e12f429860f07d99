import type { ToolCall } from '../calls/index.ts';
import type { RunParts } from './types.ts';

/** One agent's MCP or CLI calls in the same chat and on the same surface are a run, until a long pause. */
export function findOutsideRuns(tools: readonly ToolCall[], pauseMs: number): RunParts[] {
  const runs: RunParts[] = [];
  const open = new Map<string, { run: RunParts; endMs: number }>();
  for (const tool of tools) {
    if (tool.via === 'agent') continue;
    const { agent, chat, surface, user } = tool.anchor;
    const key = [tool.via, agent, chat, surface, user].join('\0');
    let latest = open.get(key);
    if (!latest || tool.startMs - latest.endMs >= pauseMs) {
      latest = { run: { tops: [], ai: [], tools: [] }, endMs: 0 };
      open.set(key, latest);
      runs.push(latest.run);
    }
    latest.run.tops.push(tool.anchor);
    latest.run.tools.push(tool);
    latest.endMs = Math.max(latest.endMs, tool.endMs);
  }
  return runs;
}
