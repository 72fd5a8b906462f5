// The part of the URL after the #, which holds the view, its filters and the place in its lists.

/** Where each section was last. @type {Map<string, string>} */
const places = new Map();

/** Reads #/section/id?query. */
export function readAddress() {
  const [, section, id = '', query] = /^(?:#\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?)?/.exec(location.hash) ?? [];
  return {
    section: section || 'live',
    id: new URLSearchParams(`id=${id}`).get('id') ?? '',
    query: new URLSearchParams(query),
  };
}

export function rememberPlace() {
  const { section, id } = readAddress();
  if (!id) places.set(section, location.hash);
}

/** @param {string} section */
export const placeIn = (section) => places.get(section) ?? `#/${section}`;

/** Changes one parameter without showing the view anew. @param {string} name @param {string[]} values */
export function setParameter(name, values) {
  const { query } = readAddress();
  query.delete(name);
  for (const value of values) query.append(name, value);
  history.replaceState(null, '', location.hash.split('?')[0] + (query.size ? `?${query}` : ''));
  rememberPlace();
}

/** Ends once the present view is over, so that it does not ask again for what was deleted. @param {string} section */
export const leaveFor = (section) =>
  new Promise((resolve) => {
    addEventListener('hashchange', resolve, { once: true });
    location.hash = `#/${section}`;
  });
