#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { loadSettings } from '../config/load.ts';
import type { Settings } from '../config/settings.ts';
import { FILTERS } from '../reading/filters.ts';
import { ROLES, type Role } from '../service/roles.ts';

const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

const program = new Command('spanfold')
  .description(description)
  .version(version)
  .option('--config <file>', 'a YAML file of settings; each can also be set as an environment variable')
  .option('--data-dir <dir>', 'where the embedded ClickHouse keeps its data (default: ./data)')
  .configureHelp({ showGlobalOptions: true });

const settings = (): Settings => loadSettings(program.opts());

function parseRoles(text: string): Role[] {
  const roles = text.split(',').map((role) => ROLES.find((known) => known === role.trim()));
  if (roles.includes(undefined)) throw new InvalidArgumentError(`Expected some of ${ROLES.join(', ')}.`);
  return roles as Role[];
}

function parseDay(text: string): number {
  const time = Date.parse(`${text}T00:00:00Z`);
  if (Number.isNaN(time) || !new Date(time).toISOString().startsWith(text))
    throw new InvalidArgumentError('Expected a day as YYYY-MM-DD.');
  return time;
}

// Each command loads its own code, so that a short one does not wait for the whole service's.
program
  .command('start')
  .description('run the service')
  .addOption(
    new Option('--role <roles>', 'the roles to run, separated by commas')
      .argParser(parseRoles)
      .default(ROLES, ROLES.join()),
  )
  .action(async ({ role }) => (await import('./commands/start.ts')).start(settings(), role));

program
  .command('import')
  .description('store OTLP files and close the sessions in them')
  .argument('<file...>', 'JSON, JSON Lines or protobuf, gzipped or not; - is standard input')
  .action(async (files) => (await import('./commands/import.ts')).importFiles(settings(), files));

program
  .command('demo')
  .description('import a few weeks of sample traffic')
  .action(async () => (await import('./commands/demo.ts')).demo(settings()));

program
  .command('query')
  .description('run read-only SQL')
  .argument('<sql>')
  .option('--format <format>', 'any ClickHouse format, such as JSONEachRow (default: a table on a terminal, else TSV)')
  .action(async (sql, { format }) => (await import('./commands/query.ts')).query(settings(), sql, format));

program
  .command('flush')
  .description('close every open session now, and wait until the results can be read')
  .action(async () => (await import('./commands/flush.ts')).flush(settings()));

program
  .command('reprocess')
  .description("analyse stored spans again with today's rules, prices and funnels")
  .option('--from <day>', 'the first day of span time, as YYYY-MM-DD in UTC', parseDay)
  .option('--to <day>', 'the last day', parseDay)
  .action(async (days) => (await import('./commands/reprocess.ts')).reprocess(settings(), days));

program
  .command('forget')
  .description("remove a person's data from every table")
  .requiredOption('--user <id>', 'the user id as the app sent it')
  .action(async ({ user }) => (await import('./commands/forget.ts')).forget(settings(), user));

program
  .command('show')
  .description('print a session, task, run, error group or trace as compact text')
  .argument('<id>')
  .argument('[step]', "one step in full, such as S3, S9.1 or A2:S3; in a trace, a span's id")
  .action(async (id, step) => (await import('./commands/show.ts')).show(settings(), id, step));

program
  .command('why')
  .description("print how a run differs from its agent's completed runs, or from one other run")
  .argument('<run-id>')
  .argument('[other-run-id]')
  .action(async (id, otherId) => (await import('./commands/why.ts')).why(settings(), id, otherId));

const exportCommand = program
  .command('export')
  .description('print runs as JSON Lines, one run a line')
  .addOption(
    new Option('--format <format>', "ATIF v1.7, or OpenAI's chat messages").choices(['atif', 'chat']).default('atif'),
  )
  .option('--limit <count>', 'at most this many runs')
  .action(async (options) => (await import('./commands/export.ts')).exportRuns(settings(), options));
for (const [name, { description: meaning = '' }] of Object.entries(FILTERS.runs.shape))
  exportCommand.option(
    `--${name.replaceAll('_', '-')} <value>`,
    meaning.replace(/^./, (first) => first.toLowerCase()),
  );

program
  .command('mcp')
  .description('serve MCP on standard input and output')
  .action(async () => (await import('./commands/mcp.ts')).mcp(settings()));

program
  .command('credentials')
  .description("print the embedded ClickHouse's ports and read-only login, for Grafana and other SQL clients")
  .action(async () => (await import('./commands/credentials.ts')).credentials(settings()));

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a message may quote users' text, which must not drive the terminal
  process.stderr.write(`spanfold: ${(message || String(code)).trim().replace(/[\x00-\x1f\x7f-\x9f]+/g, ' ')}\n`, () =>
    process.exit(1),
  );
}
