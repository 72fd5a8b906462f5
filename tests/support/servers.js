// Postgres and nats-server, for a stack whose servers `orderly up` does not run.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, run } from './program.js';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const AS_POSTGRES = process.getuid() === 0 ? ['--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];

const newestPostgres = () =>
  existsSync(DEBIAN_POSTGRES) ? join(DEBIAN_POSTGRES, String(Math.max(...readdirSync(DEBIAN_POSTGRES))), 'bin') : '';

export const postgresProgram = (name) => join(process.env.ORDERLY_UP_POSTGRES_BIN || newestPostgres(), name);

/** Returns what psql printed. `options` are those of `run`. */
export function psql(url, args, options) {
  const quietly = ['--no-psqlrc', '--quiet', '--no-align', '--tuples-only', '--set=ON_ERROR_STOP=1'];
  return run([postgresProgram('psql'), ...quietly, ...args, url], options);
}

/** Makes a cluster in `disk`, and returns its server, which has not started. Without a password, it trusts everyone. */
export async function makePostgres({ disk, url, password, options, ...spec }) {
  const initdb = [postgresProgram('initdb'), `--pgdata=${disk}/data`, '--username=postgres'];
  if (password) {
    writeFileSync(`${disk}/password`, password);
    initdb.push(`--pwfile=${disk}/password`, '--auth=scram-sha-256');
  }
  if (AS_POSTGRES.length) await run(['chown', '-R', 'postgres:', disk]);
  await run([...initdb, '--encoding=UTF8', '--locale=C', '--no-sync'], { account: AS_POSTGRES });
  const argv = [postgresProgram('postgres'), `-D${disk}/data`, ...options];
  const isUp = () => run([postgresProgram('pg_isready'), `--dbname=${url}`]).catch(() => false);
  return new Child({ argv, account: AS_POSTGRES, forks: true, isUp, disk, url, ...spec });
}

/** A nats-server with JetStream, which has not started. */
export function makeBroker({ port, store, options = [], ...spec }) {
  const program = join(process.env.ORDERLY_UP_NATS_BIN ?? '', 'nats-server');
  const argv = [program, '--addr=127.0.0.1', `--port=${port}`, '--jetstream', `--store_dir=${store}`, ...options];
  return new Child({ argv, port, store, ...spec });
}
