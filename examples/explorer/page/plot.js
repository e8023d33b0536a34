// A canvas with axes, drawn on in the units of its data.

const MARGIN = { left: 42, right: 10, top: 6, bottom: 36 };
const colours = new Map();

export const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => colours.clear());

/** A colour from the style sheet. */
export function colour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
  }
  return colours.get(name);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A number with a true minus sign, and none before a zero. */
export const signed = (value, digits) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");

/** About `count` round numbers in a range. */
export function ticks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / gap);
  const digits = Math.max(0, -Math.floor(Math.log10(gap)));
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, i) => {
    const value = (first + i) * gap;
    return { value, text: signed(value, digits) };
  });
}

export class Plot {
  constructor(canvas, margin = MARGIN) {
    this.canvas = canvas;
    this.margin = margin;
    this.pen = canvas.getContext("2d");
  }

  /** Clears the canvas, fits it to its place on the page, and maps `view` onto it. */
  begin(view) {
    const { canvas, margin, pen } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = pen.lineCap = "round";
    this.view = view;
    this.box = [margin.left, margin.top, width - margin.left - margin.right, height - margin.top - margin.bottom];
  }

  toPixels([x, y]) {
    const [[[left, right], [bottom, top]], box] = [this.view, this.box];
    // A divergent path can end further away than a canvas can draw.
    const near = (share) => clamp(share, -100, 100);
    return [box[0] + box[2] * near((x - left) / (right - left)), box[1] + box[3] * near((top - y) / (top - bottom))];
  }

  fromPixels([x, y]) {
    const [[[left, right], [bottom, top]], box] = [this.view, this.box];
    return [left + ((right - left) * (x - box[0])) / box[2], top - ((top - bottom) * (y - box[1])) / box[3]];
  }

  /** Confines all that follows to the inside of the axes. */
  clip() {
    this.pen.beginPath();
    this.pen.rect(...this.box);
    this.pen.clip();
  }

  /** Strokes a line through places. */
  line(places, style) {
    this.stroke(places.map((place) => this.toPixels(place)), style);
  }

  stroke(pixels, { ink, width = 1, alpha = 1, dash = [] }) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour(ink), lineWidth: width, globalAlpha: alpha });
    pen.setLineDash(dash);
    pen.beginPath();
    for (const pixel of pixels) pen.lineTo(...pixel);
    pen.stroke();
  }

  dot(pixel, radius, ink, alpha = 1) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: colour(ink), globalAlpha: alpha });
    pen.beginPath();
    pen.arc(...pixel, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  text(text, x, y, textAlign = "center") {
    const font = "11px Inter, system-ui, sans-serif";
    Object.assign(this.pen, { fillStyle: colour("soft"), globalAlpha: 1, textBaseline: "middle", textAlign, font });
    this.pen.fillText(text, x, y);
  }

  /** Labels the vertical axis, with a rule across at each tick. */
  levels(count, alpha = 1) {
    const [left, , width] = this.box;
    for (const { value, text } of ticks(this.view[1], count)) {
      const y = this.toPixels([0, value])[1];
      this.stroke([[left, y], [left + width, y]], { ink: "rule", alpha });
      this.text(text, left - 7, y, "right");
    }
  }

  axes([across, up], gridAlpha) {
    const [left, top, width, height] = this.box;
    const [right, bottom] = [left + width, top + height];
    this.levels(Math.max(5, height / 55), gridAlpha);
    for (const { value, text } of ticks(this.view[0], Math.max(7, width / 60))) {
      const x = this.toPixels([value, 0])[0];
      this.stroke([[x, top], [x, bottom]], { ink: "rule", alpha: gridAlpha });
      this.text(text, x, bottom + 12);
    }
    this.stroke([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], { ink: "rule" });
    this.text(across, left + width / 2, bottom + 28);
    this.pen.save();
    this.pen.rotate(-Math.PI / 2);
    this.text(up, -top - height / 2, 7);
    this.pen.restore();
  }
}
