import { closeSync, existsSync, openSync } from 'node:fs';
import { DataType, load, open } from 'ffi-rs';

/** Landlock's system calls have these numbers on every architecture. */
const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const READ_FILE = 1n << 2n;
/** Moving a file to another folder, which any ruleset forbids unless it says where. */
const MOVE = 1n << 13n;
const PATH_BENEATH = 1;
const NO_NEW_PRIVILEGES = 38;

const SYSTEM_PATHS = [
  '/proc',
  '/sys',
  '/usr/lib',
  '/usr/share/zoneinfo',
  '/lib',
  '/lib64',
  '/dev/null',
  '/dev/urandom',
  '/etc/localtime',
  '/etc/hosts',
];

function call(funcName: 'syscall' | 'prctl', ...values: (number | Buffer)[]): number {
  const paramsType = values.map((value) => (typeof value === 'number' ? DataType.I64 : DataType.U8Array));
  return load({ library: 'libc', funcName, retType: DataType.I32, paramsType, paramsValue: values });
}

/**
 * The engine lets any user read any file with `file()`. On Linux 5.19 and later, this takes that from the calling thread
 * and all that it starts, but for these paths and the system's. Elsewhere it does nothing.
 */
export function confineReading(store: string, config: string): void {
  if (process.platform !== 'linux') return;
  open({ library: 'libc', path: '' });
  const rule = Buffer.alloc(12);
  rule.writeBigUInt64LE(READ_FILE | MOVE);
  const ruleset = call('syscall', CREATE_RULESET, rule, 8, 0);
  if (ruleset < 0) return;
  for (const path of [store, config, ...SYSTEM_PATHS].filter(existsSync)) {
    const descriptor = openSync(path, 'r');
    rule.writeBigUInt64LE(path === store ? READ_FILE | MOVE : READ_FILE);
    rule.writeInt32LE(descriptor, 8);
    call('syscall', ADD_RULE, ruleset, PATH_BENEATH, rule, 0);
    closeSync(descriptor);
  }
  call('prctl', NO_NEW_PRIVILEGES, 1, 0, 0, 0);
  call('syscall', RESTRICT_SELF, ruleset, 0);
}
