// Keys and certificates, made anew for each run.
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get, globalAgent } from 'node:https';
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

let identity;
/** The doubles' key and certificate, and in `ca` and `caFile` the authority that made it. */
export function serverIdentity() {
  if (identity) return identity;
  const issuer = { keys: keysOf('authority'), certificate: certify(keysOf('authority'), '/CN=Test authority') };
  const folder = mkdtempSync(join(tmpdir(), 'orderly-authority-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'ca.pem'), issuer.certificate);
  const cert = certify(keysOf('server'), '/CN=Double', { issuer, host: '127.0.0.1' });
  identity = { key: keysOf('server').privateKey, cert, ca: issuer.certificate, caFile: join(folder, 'ca.pem') };
  globalAgent.options.ca = identity.ca;
  return identity;
}

/** Opens a double's link, as a buyer does. */
export const open = (url) =>
  new Promise((resolve, reject) => get(url, (reply) => resolve(reply.resume())).on('error', reject));
