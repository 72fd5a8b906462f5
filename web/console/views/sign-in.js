import { h, patch } from '../lib/dom.js';
import { field, form } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { failure } from '../lib/widgets.js';

/** @param {{signIn: (token: string) => Promise<void>, error: unknown, token?: string}} options */
export function signInView({ signIn, error, token }) {
  const text = words.signIn;
  const outcome = h('div', {}, Boolean(error) && failure(error));
  const confirm = h('button', { class: 'primary' }, text.title);

  /** @param {import('../lib/forms.js').Values} values */
  async function submit(values) {
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = 'true';
    await signIn(values.token).catch((refusal) => patch(outcome, failure(refusal)));
    confirm.ariaDisabled = null;
  }

  return h(
    'main',
    { class: 'sign-in' },
    form(
      { class: 'card' },
      submit,
      h('h1', {}, text.heading),
      field({
        name: 'token',
        label: text.token,
        hint: text.kept,
        value: token,
        input: { type: 'password', required: true },
      }),
      outcome,
      confirm,
    ),
    h('p', { class: 'aside' }, text.whereFrom),
    h('pre', {}, 'orderly token create NAME \\\n  --scopes read,catalog,fulfil,refund,operate'),
  );
}
