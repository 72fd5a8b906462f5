// A temporary copy of the source, in which a test can plant a bug.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './program.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** An edit is a file, a text in it, and what replaces that text. */
export class SourceCopy {
  path = mkdtempSync(`${tmpdir()}/orderly-copy-`);

  constructor() {
    const isSource = (path) => !/^(build[^/]*|tests\/node_modules|\.git)$/.test(relative(root, path));
    cpSync(root, this.path, { recursive: true, filter: isSource });
  }

  /** Returns a function that undoes the edit. */
  apply([file, text, replacement]) {
    const original = readFileSync(`${this.path}/${file}`, 'utf8');
    const edited = original.replace(text, replacement);
    if (edited === original) throw new Error(`${file} no longer contains ${text}; update this planted bug`);
    writeFileSync(`${this.path}/${file}`, edited);
    return () => writeFileSync(`${this.path}/${file}`, original);
  }

  configure(...options) {
    return run(['cmake', '-S', this.path, '-B', `${this.path}/build`, '-G', 'Ninja', ...options]);
  }

  async buildWith(edits, target = 'all') {
    const undos = edits.map((edit) => this.apply(edit));
    await run(['cmake', '--build', `${this.path}/build`, '--target', target]);
    for (const undo of undos.reverse()) undo();
  }

  remove() {
    rmSync(this.path, { recursive: true });
  }
}
