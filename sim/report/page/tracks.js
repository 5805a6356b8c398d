// Rows of bars over time, which zoom and pan. Only what is in view is drawn. tracks.hpp describes the data.
'use strict';

const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const written = (number, digits) => number.toLocaleString('en', {maximumFractionDigits: digits});

class Tracks {
  /** `follow` takes the link of a bar that was clicked. */
  constructor(element, follow) {
    Object.assign(this, JSON.parse(element.querySelector('script').textContent), {follow});
    this.ruler = element.querySelector('.ruler');
    this.canvas = element.querySelector('[tabindex]');
    this.detail = element.querySelector('.detail');
    this.firstView = this.view;
    this.cursor = null;  // a row, and the index of one of its bars
    let top = 0;
    for (const row of this.rows) {
      row.top = top;
      top += row.height;
      row.bars = row.bars.map(([begin, length, state, label, cause, parts]) => (
        {begin, end: begin + length, state: this.states[state], label: this.labels[label], cause: this.labels[cause], parts}));
    }
    this.canvas.style.height = `${top}px`;
    this.listenToPointer();
    this.canvas.addEventListener('keydown', event => this.press(event));
    for (const button of element.querySelectorAll('button')) button.onclick = () => this.press({key: button.value});
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.draw());
  }

  get namesWidth() { return Math.min(160, this.canvas.clientWidth / 4); }
  get scale() { return (this.canvas.clientWidth - this.namesWidth) / (this.view[1] - this.view[0]); }
  xOf(time) { return this.namesWidth + (time - this.view[0]) * this.scale; }
  timeAt(x) { return this.view[0] + (x - this.namesWidth) / this.scale; }

  show(begin, length) {
    begin = clamp(begin, this.whole[0], this.whole[1] - length);
    this.view = [begin, begin + length];
    this.draw();
  }

  /** The time `around` keeps its place. */
  zoom(factor, around) {
    const [begin, end] = this.view;
    const all = this.whole[1] - this.whole[0];
    const length = clamp((end - begin) / factor, Math.min(this.finest, all), all);
    this.show(around - (around - begin) / (end - begin) * length, length);
  }

  pan(time) { this.show(this.view[0] + time, this.view[1] - this.view[0]); }

  listenToPointer() {
    const {canvas} = this;
    const xOf = event => event.clientX - canvas.getBoundingClientRect().left;
    const point = event => this.pointAt(xOf(event), event.clientY - canvas.getBoundingClientRect().top);
    let drag = null;
    canvas.addEventListener('pointerdown', event => { drag = {x: event.clientX, begin: this.view[0]}; });
    canvas.addEventListener('pointermove', event => {
      if (!drag || event.buttons === 0) return point(event);
      drag.hasMoved ||= Math.abs(event.clientX - drag.x) > 3;
      if (drag.hasMoved) this.pan(drag.begin - (event.clientX - drag.x) / this.scale - this.view[0]);
    });
    canvas.addEventListener('click', event => {
      if (!drag?.hasMoved && point(event)) this.press({key: 'Enter'});
      drag = null;
    });
    // A plain wheel is left to scroll the page. A pinch comes as a wheel with the control key.
    canvas.addEventListener('wheel', event => {
      const zooms = event.ctrlKey || event.metaKey;
      if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      if (zooms) this.zoom(2 ** (-clamp(event.deltaY, -50, 50) / 75), this.timeAt(xOf(event)));
      else this.pan(event.deltaX / this.scale);
    }, {passive: false});
  }

  press(event) {
    const [begin, end] = this.view;
    const bar = this.cursor?.row.bars[this.cursor.index];
    const isInView = bar && bar.end > begin && bar.begin < end;
    const middle = isInView ? (Math.max(bar.begin, begin) + Math.min(bar.end, end)) / 2 : (begin + end) / 2;
    const action = {
      '+': () => this.zoom(2, middle),
      '=': () => this.zoom(2, middle),
      '-': () => this.zoom(1 / 2, middle),
      '0': () => this.show(this.whole[0], this.whole[1] - this.whole[0]),
      Home: () => this.show(this.firstView[0], this.firstView[1] - this.firstView[0]),
      a: () => this.pan((begin - end) / 4),
      d: () => this.pan((end - begin) / 4),
      ArrowLeft: () => this.step(0, -1, middle),
      ArrowRight: () => this.step(0, 1, middle),
      ArrowUp: () => this.step(-1, 0, middle),
      ArrowDown: () => this.step(1, 0, middle),
      Enter: () => bar?.label?.link && this.follow(bar.label.link),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault?.();
    action();
  }

  /** Moves the cursor by rows or by bars, and the view with it. */
  step(rows, bars, time) {
    const filled = this.rows.filter(row => row.bars.length > 0);
    if (filled.length === 0) return this.pan(bars * (this.view[1] - this.view[0]) / 4);
    const row = this.cursor ? filled[clamp(filled.indexOf(this.cursor.row) + rows, 0, filled.length - 1)] : filled[0];
    const index = row === this.cursor?.row ? clamp(this.cursor.index + bars, 0, row.bars.length - 1)
                                           : Tracks.nearest(row, this.cursor ? time : this.view[0]);
    this.select(row, index);
    const {begin, end} = row.bars[index];
    if (end <= this.view[0] || begin >= this.view[1]) this.pan(begin - (this.view[0] + this.view[1]) / 2);
    const frame = this.canvas.parentNode;
    frame.scrollTop = clamp(frame.scrollTop, row.top + row.height + this.ruler.clientHeight - frame.clientHeight, row.top);
  }

  static distance(bar, time) { return Math.max(bar.begin - time, time - bar.end, 0); }

  /** Of bars that hold the time, the last. */
  static nearest({bars}, time) {
    return bars.reduce((best, bar, index) => (
      Tracks.distance(bar, time) <= Tracks.distance(bars[best], time) ? index : best), 0);
  }

  /** Returns whether there is a bar. One that is too thin to hit counts from a few pixels away. */
  pointAt(x, y) {
    const row = this.rows.findLast(each => each.top <= y);
    if (!row || x < this.namesWidth) return false;
    const time = this.timeAt(x);
    if (row.layers.length > 0) this.describeShares(row, time);
    const index = Tracks.nearest(row, time);
    const isHit = row.bars.length > 0 && Tracks.distance(row.bars[index], time) * this.scale < 3;
    if (isHit) this.select(row, index);
    this.canvas.style.cursor = isHit && row.bars[index].label?.link ? 'pointer' : '';
    return isHit;
  }

  describeShares(row, time) {
    const stretch = Math.floor(time / this.stretch);
    const shares = row.layers.filter(layer => layer.percents[stretch] > 0)
        .sort((a, b) => b.percents[stretch] - a.percents[stretch])
        .map(layer => `${layer.percents[stretch]}% ${this.states[layer.state].words}`);
    this.detail.textContent = `${row.name}, near cycle ${written(time, 0)}: ${shares.join('; ') || 'idle'}`;
  }

  select(row, index) {
    if (this.cursor?.row === row && this.cursor.index === index) return;
    this.cursor = {row, index};
    const {begin, end, state, label, cause} = row.bars[index];
    const cycles = end - begin === 1 ? `cycle ${begin}` : `cycles ${begin}..${end - 1}`;
    const when = this.unit === 'us' ? `${written(end - begin, 2)} us from ${written(begin, 2)} on` : cycles;
    const what = [label?.text, state.words].filter(Boolean).join(' ');
    this.detail.textContent = `${row.name}, ${when}: ${what}${cause ? `, waiting for ${cause.text}` : ''}`;
    this.draw();
  }

  static penFor(canvas) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, {font: '12px system-ui, sans-serif', textBaseline: 'middle'});
  }

  draw() {
    const width = this.canvas.clientWidth;
    if (width === 0) return;
    const style = getComputedStyle(this.canvas);
    const colourOf = name => style.getPropertyValue(`--${name}`) || style.getPropertyValue('--other');
    for (const state of this.states) state.colour = colourOf(state.name);
    this.drawRuler(colourOf('dim'));
    const pen = Tracks.penFor(this.canvas);
    const place = {left: this.namesWidth, right: width, begin: this.view[0], scale: this.scale};
    for (const row of this.rows) {
      this.drawLayers(pen, row, place);
      this.drawBars(pen, row, place);
    }
    pen.strokeStyle = pen.fillStyle = colourOf('ink');
    const frame = (begin, end, top, height) => {
      const [from, to] = [begin, end].map(time => clamp(this.xOf(time), 0, width + 2));
      pen.strokeRect(from, top, Math.max(to - from, 3), height);
    };
    pen.lineWidth = 2;
    if (this.frame) frame(...this.frame, 1, this.canvas.clientHeight - 2);
    if (this.cursor) {
      const {row, index} = this.cursor;
      frame(row.bars[index].begin, row.bars[index].end, row.top, row.height);
    }
    pen.clearRect(0, 0, place.left - 1, this.canvas.clientHeight);
    let free = 0;  // thin rows share their room for a name
    for (const row of this.rows) {
      const middle = row.top + Math.max(row.height / 2, 7);
      if (middle < free || middle > this.canvas.clientHeight - 6) continue;
      pen.fillStyle = colourOf(row.bars.length + row.layers.length > 0 ? 'ink' : 'dim');
      pen.fillText(row.name, 3, middle, place.left - 9);
      free = middle + (row.height < 12 ? 40 : 0);
    }
  }

  drawRuler(colour) {
    const pen = Object.assign(Tracks.penFor(this.ruler), {fillStyle: colour});
    const least = Math.max(90 / this.scale, this.unit === 'us' ? 0 : 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map(factor => factor * power).find(each => each >= least);
    pen.fillText(this.unit, 3, 10);
    for (let mark = Math.ceil(this.view[0] / step); mark * step < this.view[1]; ++mark) {
      pen.fillRect(this.xOf(mark * step), 4, 1, 16);
      pen.fillText(written(mark * step, 4), this.xOf(mark * step) + 4, 10);
    }
  }

  drawLayers(pen, row, {left, right, begin, scale}) {
    for (let x = left; x < right && row.layers.length > 0; ++x) {
      const stretch = Math.floor((begin + (x - left) / scale) / this.stretch);
      let floor = row.top + row.height - 3;
      for (const {state, percents} of row.layers) {
        const height = (percents[stretch] ?? 0) / 100 * (row.height - 6);
        pen.fillStyle = this.states[state].colour;
        pen.fillRect(Math.floor(x), floor -= height, 1, height);
      }
    }
  }

  /** A bar that starts before the last has ended, as the second of two instructions issued together, is half as high. */
  drawBars(pen, row, {left, right, begin, scale}) {
    const margin = row.height > 4 ? 1 : 0;
    let drawn = -Infinity;
    let lastEnd = -Infinity;
    for (const bar of row.bars) {
      const [start, stop] = [bar.begin, bar.end].map(time => left + (time - begin) * scale);
      const overlaps = bar.begin < lastEnd - this.finest / 100 && margin > 0;
      lastEnd = bar.end;
      if (stop < left || start > right || (stop <= drawn && !overlaps)) continue;
      const from = Math.max(start, left);
      const width = Math.max(Math.min(stop, right) - from - (stop - start > 4 ? 1 : 0), 1);
      const top = row.top + (overlaps ? row.height / 2 : margin);
      pen.fillStyle = bar.state.colour;
      pen.fillRect(from, top, width, row.top + row.height - margin - top);
      drawn = from + width;
      const part = (stop - start) / bar.parts;
      for (let x = start + Math.max(Math.ceil((left - start) / part), 1) * part; part > 4 && x < drawn - 1; x += part) {
        pen.clearRect(x - 1, row.top, 1, row.height);
      }
      if (width < 10 || overlaps || margin === 0) continue;
      const text = [bar.label?.name, bar.state.letter].find(each => each && pen.measureText(each).width < width - 3);
      pen.fillStyle = '#111';
      if (text) pen.fillText(text, from + 2, row.top + row.height / 2 + 1);
    }
  }
}
