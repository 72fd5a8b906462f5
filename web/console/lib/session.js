// The staff token, which is kept only for as long as the tab is open.

const TOKEN = 'orderly.token';

/** @type {import('./types.js').Scope[]} */
let scopes = [];

export const storedToken = () => sessionStorage.getItem(TOKEN);

/** @param {string} token @param {import('./types.js').Deployment} deployment */
export function beginSession(token, deployment) {
  sessionStorage.setItem(TOKEN, token);
  scopes = deployment.token.scopes;
}

export function endSession() {
  sessionStorage.removeItem(TOKEN);
  scopes = [];
}

/** Only decides what is offered. The gateway checks every call. @param {import('./types.js').Scope} scope */
export const may = (scope) => scopes.includes(scope);
