import { run } from '../../support/program.js';
import { eventually } from '../../support/wait.js';

/** A self-signed one for 127.0.0.1, in NAME.pem and NAME.key. */
export async function makeCertificate(folder, name) {
  const [cert, key] = [`${folder}/${name}.pem`, `${folder}/${name}.key`];
  const kind =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 -addext subjectAltName=IP:127.0.0.1';
  await run(['openssl', ...kind.split(' '), '-subj', `/CN=${name}`, '-keyout', key, '-out', cert]);
  return { cert, key };
}

/** Restarts a service of a ProxiedStack with it. */
export async function serveTls(child, { cert, key }) {
  await child.stop();
  Object.assign(child.env, { ORDERLY_TLS_CERT_FILE: cert, ORDERLY_TLS_KEY_FILE: key });
  await child.start();
  await eventually(`${child.name} is ready`, child.isReady);
}
