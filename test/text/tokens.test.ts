import { readdirSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokenise } from '../../src/analysis/text/tokens.ts';
import { DIMENSIONS } from '../../src/analysis/text/vectors.ts';
import { sumOfWords } from '../../src/analysis/text/word-sum.ts';
import { textModel } from '../../src/text-model/index.ts';

const { vocabulary } = textModel();

function tokensOf(text) {
  const tokens = [];
  tokenise(text, 0, 100, vocabulary, tokens);
  return tokens;
}

test('case, accents and apostrophes do not change a word', () => {
  expect(tokensOf('DON’T Café')).toEqual(tokensOf('dont cafe'));
});

test('a translation shares the row of its English word, also where no spaces divide the words', () => {
  const [weather] = tokensOf('weather');
  expect(tokensOf('Wetter')[0].row).toBe(weather.row);
  expect(tokensOf('明天天气怎么样').map((token) => token.row)).toContain(weather.row);
});

test('only words between quotation marks are quoted', () => {
  const quoted = (text) => tokensOf(text).map((token) => token.isQuoted);
  expect(quoted(`say "it isn't" twice`)).toEqual([false, true, true, false]);
  expect(quoted(`the students' 27" screens`)).toEqual([false, false, false, false]);
});

test('the packed sum of vectors equals the plain sum', () => {
  const rows = fc.array(fc.nat(vocabulary.vectors.length / DIMENSIONS - 1), { maxLength: 256, size: 'max' });
  const property = fc.property(rows, (rows) => {
    const plain = (_, at) => rows.reduce((sum, row) => sum + vocabulary.vectors[row * DIMENSIONS + at], 0);
    const tokens = rows.map((row) => ({ row, isWord: true }));
    expect([...sumOfWords(tokens, vocabulary)]).toEqual(Array.from({ length: DIMENSIONS }, plain));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('the shipped model is under 10 MB', () => {
  const folder = new URL('../../assets/text-model/', import.meta.url);
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(new URL(name, folder)).size, 0);
  expect(bytes).toBeLessThan(10_000_000);
});
