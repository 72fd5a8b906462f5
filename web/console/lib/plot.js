// A plot over time. Its legend shows the values under the pointer, or where the arrow keys have moved.
import { h, patch, svg } from './dom.js';
import * as format from './format.js';
import { words } from './language.js';

/**
 * @typedef {{name: string, color: string, values: (number | null)[]}} Series One value a second; null is a gap.
 * @typedef {{endsAt: number, seconds: number, series: Series[], figure: string, caption: string}} Drawing
 */

const HEIGHT = 100;

/** The top of the axis: a round number whose half is whole. @param {number} highest */
function ceiling(highest) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(highest, 1)));
  const steps = magnitude < 10 ? [2, 4, 6, 8, 10] : [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10];
  return magnitude * (steps.find((step) => step * magnitude >= highest) ?? 10);
}

/** The stretches between gaps. @param {Series['values']} values @param {number} top */
function stretches(values, top) {
  /** @type {{x: number, y: string}[][]} */
  const all = [];
  values.forEach((value, x) => {
    if (value === null) return;
    if (x === 0 || values[x - 1] === null) all.push([]);
    all[all.length - 1].push({ x, y: (HEIGHT * (1 - value / top)).toFixed(1) });
  });
  return all;
}

/** @param {Series} series @param {number} top @param {boolean} isFilled */
function trace({ color, values }, top, isFilled) {
  let line = '';
  let area = '';
  for (const points of stretches(values, top)) {
    const through = points.map(({ x, y }) => `${x} ${y}`).join('L');
    line += `M${through}h0`; // a lone point becomes a dot
    area += `M${points[0].x} ${HEIGHT}L${through}V${HEIGHT}Z`;
  }
  return svg(
    'g',
    { class: color },
    isFilled && svg('path', { class: 'area', d: area }),
    svg('path', { class: 'line', d: line }),
  );
}

export class Plot {
  #head = h('div', { class: 'figure' });
  #axis = h('div', { class: 'axis', 'aria-hidden': 'true' });
  #canvas = svg('svg', { role: 'img', tabindex: 0, preserveAspectRatio: 'none' });
  #span = h('div', { class: 'span', 'aria-hidden': 'true' });
  #legend = h('ul', { class: 'legend' });
  #options;
  /** @type {Drawing} */
  #drawing = { endsAt: 0, seconds: 0, series: [], figure: '', caption: '' };
  /** @type {number | null} */
  #cursor = null;

  /** @param {string} title @param {{show?: (value: number) => string, isFilled?: boolean}} options */
  constructor(title, { show, isFilled = true } = {}) {
    this.#options = { title, isFilled, show: show ?? format.number, showTick: show ?? format.compact };
    const frame = h('div', { class: 'frame' }, this.#axis, this.#canvas, this.#span);
    this.element = h('section', { class: 'card plot' }, h('h2', {}, title), this.#head, frame, this.#legend);
    this.#canvas.onpointerleave = this.#canvas.onblur = () => this.#point(null);
    this.#canvas.onpointermove = ({ clientX }) => {
      const { left, width } = this.#canvas.getBoundingClientRect();
      this.#point(Math.round(((clientX - left) / width) * this.#drawing.seconds));
    };
    this.#canvas.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) this.#point((this.#cursor ?? this.#drawing.seconds) + step);
    };
  }

  /** @param {number | null} second */
  #point(second) {
    this.#cursor = second === null ? null : Math.max(0, Math.min(second, this.#drawing.seconds));
    this.draw(this.#drawing);
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    this.#drawing = drawing;
    const { endsAt, seconds, series, figure, caption } = drawing;
    const { title, show, showTick, isFilled } = this.#options;
    const peak = Math.max(0, ...series.flatMap(({ values }) => values.map(Number)));
    const top = ceiling(peak);
    const cursor = this.#cursor;
    /** @param {number} second */
    const clockAt = (second) => format.clock(endsAt - (seconds - second) * 1000);

    patch(this.#head, h('strong', {}, figure), h('span', {}, caption));
    patch(
      this.#axis,
      [top, top / 2, 0].map((tick) => h('span', {}, tick ? showTick(tick) : '0')),
    );
    patch(
      this.#span,
      h('span', {}, clockAt(0)),
      h('b', {}, cursor !== null && clockAt(cursor)),
      h('span', {}, clockAt(seconds)),
    );
    this.#canvas.setAttribute('viewBox', `0 0 ${seconds} ${HEIGHT}`);
    this.#canvas.setAttribute('aria-label', words.live.plotSummary(title, show(peak)));
    patch(
      this.#canvas,
      svg('path', { class: 'grid', d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${seconds}`).join('') }),
      series.toReversed().map((each) => trace(each, top, isFilled)),
      cursor !== null && svg('path', { class: 'cursor', d: `M${cursor} 0V${HEIGHT}` }),
    );
    const entries = series.map(({ name, color, values }) => {
      const value = values[cursor ?? seconds];
      return h('li', { class: color }, h('span', {}, name), h('b', {}, value === null ? format.NOTHING : show(value)));
    });
    patch(this.#legend, entries);
  }
}
