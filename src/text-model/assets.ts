import { readFileSync } from 'node:fs';
import type { NetworkName } from '../analysis/text/model.ts';
import type { Network } from '../analysis/text/network.ts';
import { Vocabulary } from '../analysis/text/vocabulary.ts';

const FOLDER = new URL('../../assets/text-model/', import.meta.url);

export const networkFile = (name: NetworkName) => new URL(`${name}.bin`, FOLDER);

const signedBytes = (bytes: Buffer) => new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);

export function readVocabulary(): Vocabulary {
  const vectors = signedBytes(readFileSync(new URL('vectors.bin', FOLDER)));
  return new Vocabulary(readFileSync(new URL('words.txt', FOLDER), 'utf8'), vectors);
}

export const TABLE_HEADER_BYTES = 8;

/** A network's file has its three tables in turn: a length (uint32), a scale (float32) and a signed byte a weight. */
export function readNetwork(name: NetworkName): Network {
  let rest = readFileSync(networkFile(name));
  const readTable = () => {
    const end = TABLE_HEADER_BYTES + rest.readUInt32LE(0);
    const scale = rest.readFloatLE(4);
    const table = new Float32Array(signedBytes(rest.subarray(TABLE_HEADER_BYTES, end)));
    for (let at = 0; at < table.length; at++) table[at] = (table[at] as number) * scale;
    rest = rest.subarray(end);
    return table;
  };
  return { cues: readTable(), measures: readTable(), classes: readTable() };
}
