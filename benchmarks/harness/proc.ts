import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { sum } from './statistics.ts';

/** Linux reports CPU time in hundredths of a second on every architecture that Node supports. */
const TICKS_PER_SECOND = 100;

/** User and system time of a process, all its threads, and its descendants, living or waited for. */
export function cpuSeconds(pid: number): number {
  return sum(family(pid).map((member) => sum(stat(member).slice(11, 15).map(Number)))) / TICKS_PER_SECOND;
}

/** The part of a process's own time that its threads of some name have used. */
export function threadCpuSeconds(pid: number, name: RegExp): number {
  const threads = readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
  const named = threads.filter((thread) => name.test(read(thread, 'comm')));
  return sum(named.map((thread) => sum(stat(thread).slice(11, 13).map(Number)))) / TICKS_PER_SECOND;
}

/** User and system time of the children that this process has waited for. */
export function finishedChildrenCpuSeconds(): number {
  return sum(stat(process.pid).slice(13, 15).map(Number)) / TICKS_PER_SECOND;
}

export const residentMb = (pid: number) => memoryMb(pid, 'VmRSS');

/** The most that it has had resident since `resetPeak`. */
export const peakMb = (pid: number) => memoryMb(pid, 'VmHWM');

export function resetPeak(pid: number): void {
  for (const member of family(pid)) writeFileSync(`/proc/${member}/clear_refs`, '5');
}

function memoryMb(pid: number, field: string): number {
  const kilobytes = (member: number) => new RegExp(`${field}:\\s+(\\d+)`).exec(read(member, 'status'))?.[1] ?? 0;
  return (sum(family(pid).map(kilobytes).map(Number)) * 1024) / 1e6;
}

/** A process and its descendants, without the shell that tethers it. */
export function family(pid: number): number[] {
  if (!read(pid, 'stat')) throw new Error(`Process ${pid} has ended`);
  const everyone = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const parents = everyone.map((id) => ({ id, parent: Number(stat(id)[1]) }));
  const members = [pid];
  for (const member of members) {
    for (const { id, parent } of parents) if (parent === member && read(id, 'comm') !== 'sh\n') members.push(id);
  }
  return members;
}

/** The fields after the command's name, which may itself hold spaces. */
function stat(pid: number | string): string[] {
  const line = read(pid, 'stat');
  return line.slice(line.lastIndexOf(')') + 2).split(' ');
}

function read(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It ended between being listed and being read.
    return '';
  }
}
