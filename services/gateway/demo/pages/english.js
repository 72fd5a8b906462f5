/** @typedef {(value: string | number) => string} Phrase */

export const english = {
  tag: 'en',
  name: 'English',
  shop: 'Orderly sample shop',
  /** @type {Phrase} */
  signedInAs: (name) => `Signed in as demo-${name}`,
  loading: 'Opening the shop…',
  reload: 'Reload the page to try again.',
  retrying: 'The shop is busy or out of reach. Trying again…',
  noRealMoney: 'The sandbox moves no real money. For developers:',

  flashSale: 'Flash sale',
  startsIn: 'Starts in',
  sale: { soon: 'Coming soon', open: 'On sale now', paused: 'Paused', soldOut: 'Sold out', over: 'The sale is over' },
  /** @type {Phrase} */
  left: (units) => `${units.toLocaleString('en')} left`,
  /** @type {Phrase} */
  limit: (units) => `${units} per buyer`,
  noteLabel: 'Note for the shop (optional)',
  buyNow: 'Buy now',
  buy: 'Buy',
  alsoForSale: 'Also for sale',

  yourOrder: 'Your order',
  otherOrders: 'Other orders',
  noOrder: 'Nothing yet. Buy something, and its status shows here as it changes.',
  placing: 'Placing your order…',
  /** @type {Phrase} */
  queuedFor: (time) => `You are in the queue. Expect an answer in about ${time}. Reloading keeps your place.`,
  queued: 'You are in the queue. Expect an answer at any moment. Reloading keeps your place.',
  openingPayment: 'Opening the payment…',
  item: 'Item',
  total: 'Total',
  orderId: 'Order',
  note: 'Note',
  /** @type {Phrase} */
  payWithin: (time) => `Held for you for ${time}.`,
  /** @type {Phrase} */
  payAt: (provider) => `Pay with ${provider}`,
  /** @type {Phrase} */
  payByQr: (provider) => `Pay by QR code with ${provider}`,
  qrCode: 'QR code of the payment',
  payOnThisDevice: 'Pay on this device instead',
  cancelOrder: 'Cancel the order',
  tryAgain: 'Try again',
  status: {
    pending_payment: 'Waiting for payment',
    paying: 'Paying',
    paid: 'Paid',
    cancelled: 'Cancelled',
    shipping: 'Being packed',
    shipped: 'Shipped',
    completed: 'Completed',
    refunding: 'Being refunded',
    refunded: 'Refunded',
  },
  advice: {
    paid: 'Thank you. We will ship it soon.',
    declined: 'The payment did not go through. You can try again.',
    paying: 'Waiting to hear from the provider. If you have not paid yet, you still can.',
    scan: 'Scan the code to pay.',
    cancelling: 'Asking the provider before cancelling…',
    cancelled: { buyer: 'You cancelled it.', timeout: 'It was not paid in time.', operator: 'The shop cancelled it.' },
  },
  refusal: {
    sold_out: 'Sorry, it is sold out.',
    sold_out_for_now: 'Sold out for now. Some may come back if other buyers do not pay.',
    price_changed: 'The price has changed, so nothing was ordered. Check it, and buy again.',
    unpaid_order_exists: 'Pay for this order or cancel it first.',
    limit_exceeded: 'You already have as many of these as one buyer may.',
    not_on_sale: 'It is not on sale right now.',
    request_expired: 'The queue was too long, and nothing was ordered. Please buy again.',
    illegal_transition: 'The order has changed, and that is no longer possible.',
    not_found: 'You have no such order.',
  },
  noAnswer: 'The shop did not answer. Trying again is safe: nothing is ordered or paid twice.',
  /** @type {Phrase} */
  wentWrong: (cause) => `Something went wrong: ${cause}`,

  crowdTitle: 'Watch a sale happen',
  crowdIntro: 'Simulated buyers rush the sale. Most pay, some cancel or walk away, and the late ones are refused.',
  watchConsole: 'Follow them in the console.',
  crowdSize: 'Buyers',
  sendCrowd: 'Send the crowd',
  stopCrowd: 'Stop the crowd',
  newSale: 'Start a new sale',
  crowdWaits: 'The crowd is waiting for the sale to start.',
  crowdShops: 'The crowd is shopping. It runs in this tab, so keep the tab open.',
  crowdLeft: 'The crowd has left. Send another: a sale that has sold out starts afresh.',
  tally: { arrived: 'Arrived', paid: 'Paid', cancelled: 'Cancelled', walkedAway: 'Walked away', refused: 'Refused', unanswered: 'No answer' },
};
