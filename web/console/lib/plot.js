// A plot over time. Its legend shows the values under the pointer, or where the arrow keys have moved.
import { h, patch, svg } from './dom.js';
import * as format from './format.js';
import { words } from './language.js';

/**
 * @typedef {{name: string, color: string, values: (number | null)[]}} Series One value for each step; null is a gap.
 * @typedef {{steps: number, labelOf: (step: number) => string, series: Series[], figure: string, caption: string}} Drawing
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

/** The axis of a plot with a value for each second. @type {(endsAt: number, seconds: number) => Pick<Drawing, 'steps' | 'labelOf'>} */
export const bySecond = (endsAt, seconds) => ({
  steps: seconds,
  labelOf: (second) => format.clock(endsAt - (seconds - second) * 1000),
});

export class Plot {
  #head = h('div', { class: 'figure' });
  #axis = h('div', { class: 'axis', 'aria-hidden': 'true' });
  #canvas = svg('svg', { role: 'img', tabindex: 0, preserveAspectRatio: 'none' });
  #span = h('div', { class: 'span', 'aria-hidden': 'true' });
  #legend = h('ul', { class: 'legend' });
  #options;
  /** @type {Drawing} */
  #drawing = { steps: 0, labelOf: String, series: [], figure: '', caption: '' };
  /** @type {number | null} */
  #cursor = null;

  /** @param {string} title @param {{show?: (value: number) => string, showTick?: (value: number) => string, isFilled?: boolean}} options */
  constructor(title, { show, showTick = show, isFilled = true } = {}) {
    this.#options = { title, isFilled, show: show ?? format.number, showTick: showTick ?? format.compact };
    const frame = h('div', { class: 'frame' }, this.#axis, this.#canvas, this.#span);
    this.element = h('section', { class: 'card plot' }, h('h2', {}, title), this.#head, frame, this.#legend);
    this.#canvas.onpointerleave = this.#canvas.onblur = () => this.#point(null);
    this.#canvas.onpointermove = ({ clientX }) => {
      const { left, width } = this.#canvas.getBoundingClientRect();
      this.#point(Math.round(((clientX - left) / width) * this.#drawing.steps));
    };
    this.#canvas.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) this.#point((this.#cursor ?? this.#drawing.steps) + step);
    };
  }

  /** @param {number | null} step */
  #point(step) {
    this.#cursor = step === null ? null : Math.max(0, Math.min(step, this.#drawing.steps));
    this.draw(this.#drawing);
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    this.#drawing = drawing;
    const { steps, labelOf, series, figure, caption } = drawing;
    const { title, show, showTick, isFilled } = this.#options;
    const peak = Math.max(0, ...series.flatMap(({ values }) => values.map(Number)));
    const top = ceiling(peak);
    const cursor = this.#cursor;

    patch(this.#head, h('strong', {}, figure), h('span', {}, caption));
    patch(
      this.#axis,
      [top, top / 2, 0].map((tick) => h('span', {}, tick ? showTick(tick) : '0')),
    );
    patch(
      this.#span,
      h('span', {}, labelOf(0)),
      h('b', {}, cursor !== null && labelOf(cursor)),
      h('span', {}, labelOf(steps)),
    );
    this.#canvas.setAttribute('viewBox', `0 0 ${steps} ${HEIGHT}`);
    this.#canvas.setAttribute('aria-label', words.live.plotSummary(title, show(peak)));
    patch(
      this.#canvas,
      svg('path', { class: 'grid', d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${steps}`).join('') }),
      series.toReversed().map((each) => trace(each, top, isFilled)),
      cursor !== null && svg('path', { class: 'cursor', d: `M${cursor} 0V${HEIGHT}` }),
    );
    const entries = series.map(({ name, color, values }) => {
      const value = values[cursor ?? steps];
      return h('li', { class: color }, h('span', {}, name), h('b', {}, value === null ? format.NOTHING : show(value)));
    });
    patch(this.#legend, entries);
  }
}
