// The names that a build offers to users' programs, and its migrations, as lines of text.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { operations, readRepositoryFile } from '../support/document.js';
import { built, run } from '../support/program.js';
import { SERVICES } from '../support/stack.js';

/** What the pattern's groups capture in a program's output, a line for each match. */
async function captured(pattern, program, ...words) {
  const output = await run([built(program), ...words]);
  return [...output.matchAll(pattern)].map((match) => match.slice(1).join(' '));
}

async function commands() {
  const lines = [];
  for (const command of await captured(/^ {2}([a-z-]+(?: [a-z-]+)?)/gm, 'orderly', '--help')) {
    const flags = await captured(/^ {2}(--[a-z-]+=?)/gm, 'orderly', ...command.split(' '), '--help');
    lines.push(`command ${command}`, ...flags.map((flag) => `flag ${command} ${flag}`));
  }
  return lines;
}

async function settings(program) {
  const names = await captured(/^\| `(.+?)`/gm, program, '--settings-markdown');
  return names.map((name) => `setting ${program} ${name}`);
}

async function metrics(program) {
  const series = await captured(/^\w+ \| `(.+?)` \| (\w+)/gm, program, '--metrics-markdown');
  return series.flatMap((text) => {
    const [name, ...labels] = text.match(/\w+/g);
    const metric = `metric ${program} ${name} ${labels.pop()}`;
    return [metric, ...labels.map((label) => `${metric} ${label}`)];
  });
}

/** Names such as `lines.sku`, of every member that a schema allows. */
function members(schema = {}, prefix = '') {
  const parts = [schema.items ?? [], schema.allOf ?? [], schema.oneOf ?? [], schema.anyOf ?? []].flat();
  return [
    ...parts.flatMap((part) => members(part, prefix)),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, it]) => [
      prefix + name,
      ...members(it, `${prefix}${name}.`),
    ]),
  ];
}

const routes = () =>
  operations.flatMap(({ name, parameters = [], requestBody }) => [
    `route ${name}`,
    ...parameters.map((parameter) => `parameter ${name} ${parameter.name}`),
    ...members(requestBody?.content['application/json']?.schema).map((member) => `field ${name} ${member}`),
  ]);

function migrations() {
  const list = (folder) => readdirSync(new URL(`../../${folder}`, import.meta.url)).map((name) => `${folder}/${name}`);
  // A migration is named by its owner, whichever of the owner's folders holds it.
  const name = (path) => path.replace(/\/(messaging|store)\//, '/');
  return ['common/messaging', ...list('services').map((service) => `${service}/store`)]
    .flatMap((folder) => list(`${folder}/migrations`))
    .map((path) => `migration ${name(path)} ${createHash('sha256').update(readRepositoryFile(path)).digest('hex')}`);
}

export async function describeInterface() {
  const programs = [...SERVICES, 'sandbox'].map((service) => `orderly-${service}`);
  const lists = await Promise.all([commands(), ...['orderly', ...programs].map(settings), ...programs.map(metrics)]);
  return [...new Set([...lists.flat(), ...routes(), ...migrations()])].sort();
}
