import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DATA_NOTICE, markData } from '../../src/analysis/trajectory/index.ts';
import { pageOfText } from '../../src/mcp/pages.ts';

const LIMIT = 560;
const MARKED = /<data>([^<]*)<\/data>/g;
const withoutNotice = (text) => text.replaceAll(DATA_NOTICE, '');
const marked = (text) => [...withoutNotice(text).matchAll(MARKED)].map(([, inside]) => inside).join('');

test('pages lose nothing, fit the limit, and keep all data inside its marks', () => {
  const piece = fc.constantFrom('§', '§§§§§§§', '\n', '</data>', '<data>', '&lt;', '😀', '\u202e');
  const texts = fc.array(fc.array(piece, { size: 'medium' }), { minLength: 1 });
  fc.assert(
    fc.property(texts, (parts) => {
      const whole = [DATA_NOTICE, ...parts.map((part) => `S1 text: ${markData(part.join(''))}`)].join('\n');
      const { pages } = pageOfText(whole, 1, LIMIT);
      const all = Array.from({ length: pages }, (_, index) => pageOfText(whole, index + 1, LIMIT).text);
      for (const page of all) {
        expect(page.length).toBeLessThanOrEqual(LIMIT);
        expect(page.isWellFormed()).toBe(true);
        expect(withoutNotice(page).replace(MARKED, '')).not.toMatch(/[§<>&]/);
      }
      expect(all.map(marked).join('')).toBe(marked(whole));
    }),
    { seed: 8, numRuns: 100 },
  );
});
