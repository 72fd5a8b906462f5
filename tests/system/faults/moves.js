// The plans that move shards while the load runs. Each begins with one order database, and adds a second.
import assert from 'node:assert';
import { appendFileSync } from 'node:fs';
import { psql } from '../../support/servers.js';
import { eventually, sleep } from '../../support/wait.js';
import { sqlFile } from './checker.js';
import { dice } from './dice.js';
import { listShards, Mover } from './mover.js';
import { asRow } from './record.js';

const STEPS = ['prepare', 'copy', 'verify', 'freeze', 'switch', 'release', 'unsubscribe', 'clean'];
const SHARDS_AT_ONCE = 16;

const shardsOf = async (stack, number) => (await listShards(stack)).databases[number].shards;

/** `work` returns the shards that it paused. Orders flow afterwards, so that a pause that lingers is the move's too. */
async function recordMove({ stack, load, options }, work) {
  const beganAt = Date.now();
  const shards = await work();
  await load.flows(options.rate / 2);
  appendFileSync(`${stack.folder}/move.tsv`, asRow([`{${shards}}`, beganAt, Date.now()]));
  assert.deepEqual((await listShards(stack)).moves, [], 'a move is unfinished');
  for (const server of stack.databases)
    assert.deepEqual(await psql(server.url, sqlFile('find_remains')), '', `a move left this on ${server.name}`);
}

async function addDatabase({ stack, load, options }) {
  await load.flows(Math.max(options.rate * 2, options.orders));
  await stack.addOrderDatabase();
  await load.flows(options.rate * 2);
}

/** From the fuller database to the other, so that shards go both ways, and some come back to where they were. */
async function chooseMove(stack, chance) {
  const [fewer, more] = (await listShards(stack)).databases.sort((a, b) => a.shards.length - b.shards.length);
  const shards = chance.shuffle(more.shards).slice(0, SHARDS_AT_ONCE);
  const words = ['move', '--shards', shards.join(','), '--to', String(fewer.number)];
  return { shards, words, source: stack.databases[more.number], target: stack.databases[fewer.number] };
}

async function expectAt(stack, server, shards) {
  const served = await shardsOf(stack, server.number);
  assert.deepEqual(
    shards.filter((shard) => !served.includes(shard)),
    [],
    `${server.name} lacks shards`,
  );
}

const calm = () => ({ findings: [], calmAt: Date.now() });

export async function grow(run) {
  const { stack, load, options } = run;
  await addDatabase(run);
  await recordMove(run, async () => {
    const [beganAt, orders] = [Date.now(), load.orders];
    await new Mover(stack, 'rebalance').succeeds();
    const shards = await shardsOf(stack, 1);
    assert.equal(shards.length, 32);
    console.log(`half the shards of ${orders} orders moved in ${Date.now() - beganAt} ms`);
    return shards;
  });
  await load.flows(options.rate * 3);
  return calm();
}

async function killAndRestart(child, chance) {
  await child.stop('SIGKILL');
  await sleep(chance.between(0, 300));
  await child.start();
}

/** The mover outlives the others' deaths, and must end its step unaided. */
const killing = (choose) => async (stack, move, mover, chance) => {
  await killAndRestart(choose(stack, move, chance), chance);
  await mover.succeeds();
};

const KILLS = {
  mover: (_stack, _move, mover) => mover.kill(),
  'mover, then abort': (_stack, _move, mover) => mover.kill(),
  source: killing((_stack, move) => move.source),
  target: killing((_stack, move) => move.target),
  'order replica': killing((stack, _move, chance) => chance.pick(stack.replicasOf('order'))),
};

/** The mover is told to stop after the step, so the blow falls within it or at its end, and never later. */
async function killAtStep(stack, victim, step, chance) {
  const move = await chooseMove(stack, chance);
  const mover = new Mover(stack, ...move.words, '--until', step);
  const previous = STEPS[STEPS.indexOf(step) - 1];
  if (previous) await mover.ends(previous);
  else await eventually('the move is recorded', async () => (await listShards(stack)).moves.length > 0, 60_000, 1);
  await sleep(chance.between(0, 8));
  console.log(`kill -9 ${victim}: ${mover.hasEnded(step) ? 'after' : 'during'} ${step}`);
  stack.note(`kill -9 ${victim}`);
  await KILLS[victim](stack, move, mover, chance);

  const aborts = victim.endsWith('abort');
  await new Mover(stack, 'move', aborts ? '--abort' : '--resume').succeeds();
  await expectAt(stack, aborts ? move.source : move.target, move.shards);
  return move.shards;
}

export const killAtEachStep =
  (...victims) =>
  async (run) => {
    const { stack, options } = run;
    const stepsOf = (victim) => (victim.endsWith('abort') ? STEPS.slice(0, STEPS.indexOf('switch')) : STEPS);
    const kills = victims
      .flatMap((victim) => stepsOf(victim).map((step) => [victim, step]))
      .filter((kill) => new RegExp(options.only).test(kill.join(' ')));
    assert.ok(kills.length > 0, `--only ${options.only} chooses no kill`);
    await addDatabase(run);
    for (const [victim, step] of kills)
      await recordMove(run, () => killAtStep(stack, victim, step, dice(options.seed, victim, step)));
    return calm();
  };

/** It wakes with a map, messages and perhaps a transaction from before the move. */
export async function freezeAcrossMoves(run) {
  const { stack, options } = run;
  await addDatabase(run);
  for (const [serial, service] of ['order', 'gateway', 'order', 'order'].entries()) {
    const chance = dice(options.seed, 'frozen', serial);
    const [child, move] = [chance.pick(stack.replicasOf(service)), await chooseMove(stack, chance)];
    await recordMove(run, async () => {
      console.log(`SIGSTOP ${child.name} across a move from ${move.source.orders} to ${move.target.orders}`);
      stack.note(`SIGSTOP ${child.name}`);
      child.signal('SIGSTOP');
      await new Mover(stack, ...move.words).succeeds();
      child.signal('SIGCONT');
      await expectAt(stack, move.target, move.shards);
      return move.shards;
    });
  }
  return calm();
}
