import { readdirSync, readFileSync } from 'node:fs';
import type { Turn } from '../src/analysis/text/conversation.ts';
import type { Random } from './random.ts';

const FOLDER = new URL('text/', import.meta.url);

/** The lines under each `# heading` of the files whose names start with the prefix. */
function sections(prefix: string): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const file of readdirSync(FOLDER).filter((name) => name.startsWith(prefix))) {
    for (const section of readFileSync(new URL(file, FOLDER), 'utf8').split(/^# /m).slice(1)) {
      const [heading = '', ...lines] = section.trim().split('\n');
      found.set(heading, [...(found.get(heading) ?? []), ...lines]);
    }
  }
  return found;
}

function toTurn(exchange: string): Turn {
  const [user = '', reply = ''] = exchange.split(' => ');
  return { user, reply };
}

export interface WrittenGoal {
  category: string;
  turns: Turn[];
}

/** For each product, the goals that its users have, each as a short chat. */
export const goalsByProduct: WrittenGoal[][] = [...sections('goals').values()].map((lines) =>
  lines.map((line) => {
    const [category = '', ...exchanges] = line.split(' | ');
    return { category, turns: exchanges.map(toTurn) };
  }),
);

export const requestsByCategory = sections('requests');
export const termsByCategory = sections('terms');
export const services = sections('services');

/** A template with more choices is listed, and therefore drawn, more often. */
export const byChoices = (templates: string[]) =>
  templates.flatMap((template) => Array<string>(Math.ceil(template.split('/').length / 3)).fill(template));

const phrases = new Map(
  [...sections('phrases'), ...sections('signals')].map(([name, templates]) => [name, byChoices(templates)]),
);

/** One wording of a template: `{a/b}` is either text, and `<name>` is a line from the section of that name. */
export function word(template: string, random: Random): string {
  let text = template;
  for (let before = ''; before !== text; ) {
    before = text;
    text = text
      .replace(/\{([^{}]*)\}/g, (_, choices: string) => random.pick(choices.split('/')))
      .replace(/<(\w+)>/g, (_, name: string) => random.pick(phrases.get(name) ?? []));
  }
  return text.trim();
}
