import { createHash } from 'node:crypto';

/** Dice whose throws depend on nothing but the words given. */
export function dice(...words) {
  let pool = Buffer.alloc(0);
  let refills = 0;
  const share = () => {
    if (pool.length === 0) pool = createHash('sha512').update(`${words} ${refills++}`).digest();
    const value = pool.readUInt32BE() / 2 ** 32;
    pool = pool.subarray(4);
    return value;
  };
  const between = (least, most) => least + Math.floor(share() * (most - least + 1));
  return {
    between,
    chance: (probability) => share() < probability,
    pick: (choices) => choices[between(0, choices.length - 1)],
    shuffle: (cards) =>
      cards
        .map((card) => [share(), card])
        .sort((a, b) => a[0] - b[0])
        .map(([, card]) => card),
  };
}
