import { expect, test } from 'vitest';
import { trimmedText } from '../../src/dialects/reading/recent-text.ts';

test('never answers with a remembered text that merely looks alike', () => {
  const texts = ['user_1001', 'uses_1001', 'user_1001', 'Ã©', 'é', 'Ã©', ' a ', ' a ', '   ', '', 'x'.repeat(49)];
  const read = (text) => trimmedText(Buffer.from(`<${text}>`), 1, 1 + Buffer.byteLength(text));
  expect(texts.map(read)).toEqual(texts.map((text) => text.trim()));
});
