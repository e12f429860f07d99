import { readFileSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import { isPair, parseDocument, visit } from 'yaml';
import { SETTING_KEYS, type SettingKey, variableOf } from './keys.ts';
import { type Settings, settingsSchema } from './settings.ts';

/** What Kubernetes puts in every pod for a Service whose name begins with spanfold. */
const SERVICE_LINK = /_SERVICE_(HOST|PORT)|_PORT_\d+_(TCP|UDP)/;

const BY_VARIABLE = new Map(SETTING_KEYS.map((key) => [key.variable, key]));

interface Given {
  key: SettingKey;
  value: unknown;
  /** How to name it to the user. */
  origin: string;
}

export interface SettingSources {
  /** The path of a YAML file. */
  config?: string | undefined;
  dataDir?: string | undefined;
}

/** The command line wins over the environment, and that over the file. Errors name the key, never its value. */
export function loadSettings({ config, dataDir }: SettingSources = {}, environment = process.env): Settings {
  const given = [
    ...(config === undefined ? [] : fromYaml(readYaml(config), '', config)),
    ...fromEnvironment(dataDir === undefined ? environment : { ...environment, SPANFOLD_DATA_DIR: dataDir }),
  ];
  const input: Record<string, unknown> = {};
  for (const { key, value } of given) {
    let parent = input;
    for (const field of key.path.slice(0, -1)) {
      parent[field] ??= {};
      parent = parent[field] as Record<string, unknown>;
    }
    parent[key.path.at(-1) as string] = value;
  }
  const parsed = settingsSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => {
    const source = given.findLast(({ key }) => key.path.every((field, level) => field === path[level]));
    const within = path.slice(source?.key.path.length).join('.');
    return `${source?.origin ?? ''}${within && ` (${within})`}: ${message}`;
  });
  throw new Error(problems.join('; '));
}

function readYaml(path: string): unknown {
  const bytes = readFileSync(path);
  if (bytes.includes(0)) throw new Error(`${path} is UTF-16 or not text: save it as UTF-8`);
  const document = parseDocument(new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'), { merge: true });
  const [error] = document.errors;
  // The rest of the message quotes the line, which may hold a secret.
  if (error) throw new Error(`${path}: ${error.message.split('\n')[0]?.replace(/:$/, '')}`);
  // YAML would turn the password 007 into 7. Only the prices and a model's options need real numbers.
  visit(document, {
    Scalar(_, scalar, ancestors) {
      const name = ancestors.flatMap((node) => (isPair(node) ? String(node.key) : [])).join('.');
      if (typeof scalar.value === 'number' && BY_VARIABLE.has(variableOf(name))) scalar.value = scalar.source;
    },
  });
  return document.toJS();
}

function fromYaml(value: unknown, name: string, path: string): Given[] {
  const variable = variableOf(name);
  const key = BY_VARIABLE.get(variable);
  const origin = `${name} in ${path}`;
  if (key) return value === null ? [] : [{ key, value, origin }];
  if (name && !SETTING_KEYS.some((known) => known.variable.startsWith(`${variable}_`))) {
    throw new Error(`${origin} is no setting; the nearest is ${nearest(variable).name}`);
  }
  if (typeof value !== 'object' || Array.isArray(value))
    throw new Error(`${name ? origin : path} must be a map of settings`);
  return Object.entries(value ?? {}).flatMap(([field, child]) =>
    fromYaml(child, name ? `${name}.${field}` : field, path),
  );
}

function fromEnvironment(environment: NodeJS.ProcessEnv): Given[] {
  return Object.entries(environment).flatMap(([variable, value]) => {
    if (!variable.startsWith('SPANFOLD_') || !value || SERVICE_LINK.test(variable)) return [];
    const key = BY_VARIABLE.get(variable);
    if (!key && value.startsWith('tcp://')) return [];
    if (!key) throw new Error(`${variable} is no setting; the nearest is ${nearest(variable).variable}`);
    return { key, value, origin: variable };
  });
}

function nearest(variable: string): SettingKey {
  return SETTING_KEYS.reduce((best, key) =>
    distance(key.variable, variable) < distance(best.variable, variable) ? key : best,
  );
}
