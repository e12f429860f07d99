import type { Dialect } from '../dialect.ts';
import { asText, decoded } from '../messages/json.ts';
import { NAME_LIMIT } from '../reading/set-text.ts';
import { finiteNumber } from '../reading/span-view.ts';
import { shorten } from '../shorten.ts';

const EXECUTABLE = 'process.executable.name';
const EXIT_CODE = 'process.exit.code';

/** OpenTelemetry's conventions for command-line programs. */
export const cli: Dialect = {
  matches: (keys) => keys.includes(EXECUTABLE) && keys.includes(EXIT_CODE),
  keys: { toolInput: ['process.command_args'] },

  role: () => 'tool',

  amend(span, facts) {
    facts.exit = finiteNumber(span.attributes.get(EXIT_CODE));
    if (!facts.tool || span.has('toolName')) return;
    facts.kind = 'cli';
    const executable = span.attributes.get(EXECUTABLE) ?? '';
    const command = firstArgument(executable, decoded(span.text('toolInput')));
    facts.tool.name = shorten(command ? `${executable} ${command}` : executable, NAME_LIMIT);
  },
};

/** The first argument that is no flag. The list usually starts with the program, perhaps after its interpreter. */
function firstArgument(executable: string, list: unknown): string | undefined {
  const words = Array.isArray(list) ? list.map(asText) : typeof list === 'string' ? list.split(' ') : [];
  const program = words.slice(0, 2).findIndex((word) => word.split(/[/\\]/).at(-1)?.startsWith(executable));
  const start = program === -1 && /[/\\]/.test(words[0] ?? '') ? 1 : program + 1;
  return words.slice(start).find((word) => word && !word.startsWith('-'));
}
