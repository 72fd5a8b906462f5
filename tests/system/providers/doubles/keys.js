// Keys and certificates, made anew for each run.
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function newKeys(type = 'rsa', options = { modulusLength: 2048 }) {
  return generateKeyPairSync(type, {
    ...options,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
}

const made = new Map();
/** The same pair for each use of a name, since making one is slow. */
export const keysOf = (name) => made.get(name) ?? made.set(name, newKeys()).get(name);

export const bare = (pem) => pem.replace(/-----[^-]+-----|\s/g, '');

/** Without an issuer, `{keys, certificate}`, it is that of an authority. */
export function certify(keys, subject, { issuer, serial = `5${randomBytes(20).toString('hex').slice(1)}`, host } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'orderly-keys-'));
  const file = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const args = ['req', '-x509', '-utf8', '-key', file('key', keys.privateKey), '-subj', subject];
  args.push('-set_serial', `0x${serial}`, '-addext', `basicConstraints=CA:${issuer ? 'FALSE' : 'TRUE'}`);
  if (issuer) args.push('-CA', file('ca', issuer.certificate), '-CAkey', file('ca-key', issuer.keys.privateKey));
  if (host) args.push('-addext', `subjectAltName=IP:${host}`);
  try {
    return execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
