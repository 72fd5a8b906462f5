// The bar at the top of every page.
import { h } from '../lib/dom.js';
import { otherWords, switchLanguage, words } from '../lib/language.js';
import { waiting } from '../lib/queues.js';
import { button } from '../lib/widgets.js';

/** @param {string} current */
export function links(current) {
  const total = waiting.payments + waiting.refunds + waiting.findings + waiting.deadLetters;
  const count = total > 0 && h('span', { class: 'count' }, waiting.hasMore ? `${total}+` : String(total));
  return Object.entries(words.nav).map(([section, name]) =>
    h(
      'a',
      { href: `#/${section}`, 'aria-current': section === current && 'page' },
      name,
      section === 'attention' && count,
    ),
  );
}

/**
 * @param {HTMLElement} [skip] @param {HTMLElement} [nav]
 * @param {{deployment: import('../lib/types.js').Deployment, signOut: () => void}} [session]
 */
export function topBar(skip, nav, session) {
  const deployment = session?.deployment;
  return h(
    'header',
    { class: 'top' },
    skip,
    h(
      'div',
      { class: 'brand', title: deployment && `Orderly ${deployment.version}` },
      h('img', { src: 'icon.svg', alt: '', width: 26, height: 26 }),
      'Orderly',
      deployment?.shadow && h('span', { class: 'badge warning' }, words.shadow),
    ),
    nav,
    h(
      'div',
      { class: 'account' },
      deployment && h('span', { title: deployment.token.scopes.join(', ') }, deployment.token.name),
      h('button', { type: 'button', lang: otherWords.tag, onclick: switchLanguage }, otherWords.name),
      session && button(words.signOut, session.signOut),
    ),
  );
}
