/** Seeded randomness (sfc32). Its 128 bits of state keep the ids of millions of spans apart. */
export class Random {
  #a = 0x9e3779b9;
  #b = 0x243f6a88;
  #c: number;
  #counter = 1;

  constructor(seed: number) {
    this.#c = seed | 0;
    for (let round = 0; round < 15; round++) this.#word();
  }

  between(low: number, high: number): number {
    return low + (this.#word() / 2 ** 32) * (high - low);
  }

  /** Both ends included. */
  int(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(share: number): boolean {
    return this.between(0, 1) < share;
  }

  /** Near `typical`, with the longer tail above it that durations and sizes have. */
  around(typical: number): number {
    return typical * Math.exp(this.between(-0.4, 0.4) + this.between(-0.4, 0.4));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  weighted<T>(choices: readonly (readonly [weight: number, item: T])[]): T {
    const total = choices.reduce((sum, [weight]) => sum + weight, 0);
    let left = this.between(0, total);
    for (const [weight, item] of choices) {
      left -= weight;
      if (left <= 0) return item;
    }
    return this.pick(choices)[1];
  }

  hex(bytes: number): string {
    const buffer = Buffer.allocUnsafe(bytes + 3);
    for (let at = 0; at < bytes; at += 4) buffer.writeUInt32LE(this.#word(), at);
    return buffer.toString('hex', 0, bytes);
  }

  uuid(): string {
    return this.hex(16).replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-a$4-');
  }

  #word(): number {
    const word = (this.#a + this.#b + this.#counter++) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + word) | 0;
    return word >>> 0;
  }
}
