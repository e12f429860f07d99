import { readFileSync } from 'node:fs';

export const instructions = readFileSync('Dockerfile', 'utf8')
  .replaceAll('\\\n', ' ')
  .split('\n')
  .filter((line) => /^[A-Z]/.test(line))
  .map((line) => line.split(/ +/))
  .map(([name, ...words]) => ({ name, words }));

export const imageEnvironment = Object.fromEntries(
  instructions.filter(({ name }) => name === 'ENV').flatMap(({ words }) => words.map((word) => word.split('='))),
);
