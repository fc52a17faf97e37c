// One plot of the plane. When it comes to rest, its layers are refilled with what can be seen from
// there, so that bokeh never has more than a few thousand marks to move.

const discs = tables.discs.data,
  clauses = tables.clauses.data;

const REST = 120; // milliseconds without a move, after which a plot is refilled
const MOST_MARKS = 2500;
const MOST_NAMED = 200; // among more marks than this, names would only hide them
const MOST_RINGS = 150; // among more clauses than this, only predicates' inverse images are drawn

/** Rows as the columns that a data source takes, with the names that it has. */
function fill(source, rows) {
  const names = Object.keys(source.data);
  source.data = Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])]));
}

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The inverse image of a clause's leaf. */
function ringOf(clause, place, vertices = 48) {
  const disc = clauses.discs[clause][place];
  return inverseImage(
    clauses.paths[clause][place],
    discs.x[disc],
    discs.y[disc],
    discs.radius[disc],
    vertices,
  );
}

class View {
  /** `explorer` says what is picked, and is told of clicks. */
  constructor({ plot, sources, stepLines }, explorer) {
    Object.assign(this, { plot, sources, explorer, pixels: plot.frame_width });
    for (const range of [plot.x_range, plot.y_range]) {
      for (const end of [range.properties.start, range.properties.end]) {
        end.change.connect(() => {
          // Close to, a step is millions of pixels long, and its dashes take long to draw.
          stepLines.visible = this.box.side > 0.02;
          this.refillAtRest();
        });
      }
    }
    this.onClick(sources.discs, (row) => explorer.pickDiscs([row]));
    this.onClick(sources.clauses, (row) => explorer.pickClause(row));
  }

  onClick(source, pick) {
    source.selected.properties.indices.change.connect(() => {
      const [index] = source.selected.indices;
      if (index === undefined) return;
      const row = source.data.row[index];
      source.selected.indices = [];
      pick(row);
    });
  }

  /** The square in view, by its bottom left corner and its side. */
  get box() {
    const { x_range, y_range } = this.plot;
    return { x: x_range.start, y: y_range.start, side: x_range.end - x_range.start };
  }

  show({ x, y, side }) {
    this.plot.x_range.setv({ start: x, end: x + side });
    this.plot.y_range.setv({ start: y, end: y + side });
  }

  refillAtRest() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refill(), REST);
  }

  refill() {
    const { box, sources } = this;
    const pixel = box.side / this.pixels;
    const seenDiscs = this.marks(discs, discs.radius),
      seenClauses = this.marks(clauses);
    const more = (mark, noun) => `and ${plural(mark.hidden, `more ${noun}`)}: zoom in`;
    for (const mark of seenDiscs) {
      const radius = discs.radius[mark.row];
      mark.radius = Math.max(radius, 2.5 * pixel);
      mark.note = mark.hidden ? more(mark, "disc") : `(a disc of radius ${radius.toPrecision(2)})`;
    }
    for (const mark of seenClauses) mark.note = mark.hidden ? more(mark, "clause") : "";
    const found = seenDiscs.filter((mark) => mark.found);
    fill(sources.discs, seenDiscs);
    fill(sources.clauses, seenClauses);
    fill(
      sources.found,
      found.map((mark) => ({ ...mark, radius: mark.radius + 3 * pixel })),
    );
    const rings = this.rings(seenClauses);
    fill(sources.rings, rings);
    fill(sources.names, this.names(seenDiscs, seenClauses, rings));
    this.paintFractal();
    const times = Number((1 / box.side).toPrecision(2)).toLocaleString("en");
    this.plot.title.text = `×${times}`;
    this.timer = null;
  }

  /** The rows of a table that are in view. Those too close to tell apart become one mark. */
  marks(table, radii) {
    const { box } = this;
    const rows = [];
    for (let row = 0; row < table.x.length; row++) {
      // A margin round the view keeps its edges filled while it is dragged.
      const reach = (radii ? radii[row] : 0) + box.side * 0.6;
      const [dx, dy] = [table.x[row] - box.x - box.side / 2, table.y[row] - box.y - box.side / 2];
      if (Math.abs(dx) < reach && Math.abs(dy) < reach) rows.push(row);
    }
    for (let cell = (3 * box.side) / this.pixels; ; cell *= 1.3) {
      const marks = new Map();
      for (const row of rows) {
        const [x, y] = [table.x[row], table.y[row]];
        const small = !radii || radii[row] < cell;
        const key = small ? `${Math.floor(x / cell)} ${Math.floor(y / cell)}` : row;
        const found = radii ? this.explorer.found.has(row) : row === this.explorer.clause;
        const other = marks.get(key);
        if (other && (other.found || !found)) {
          other.hidden += 1;
        } else {
          const hidden = other ? other.hidden + 1 : 0;
          marks.set(key, {
            row,
            x,
            y,
            found,
            hidden,
            name: table.name[row],
            color: table.color[row],
          });
        }
      }
      if (marks.size <= MOST_MARKS) return [...marks.values()];
    }
  }

  /** The inverse images of the discs of the clauses in view, where they are large enough to see. */
  rings(seenClauses) {
    const pixel = this.box.side / this.pixels;
    const rings = new Map();
    for (const { row, color, found } of seenClauses) {
      const leaves = found || seenClauses.length <= MOST_RINGS ? clauses.paths[row].length : 1;
      for (let place = 0; place < leaves; place++) {
        const disc = clauses.discs[row][place];
        const key = `${disc} ${clauses.paths[row][place]}`;
        if (!rings.has(key)) {
          const name = discs.name[disc];
          const coarse = ringOf(row, place);
          const ring = coarse.size > 200 * pixel ? ringOf(row, place, 720) : coarse;
          rings.set(key, { ...ring, name, color, alpha: 0.1, shared: place === 0 });
        } else {
          rings.get(key).shared = true;
        }
        if (found && place)
          Object.assign(rings.get(key), { color: discs.color[disc], alpha: 0.25 });
      }
    }
    // A canvas cannot draw coordinates of many millions of pixels.
    return [...rings.values()].filter(({ size }) => size > 6 * pixel && size < 1e6 * pixel);
  }

  /** Names for what stands alone, the picked things first, as long as none touch. */
  names(seenDiscs, seenClauses, rings) {
    const { box } = this;
    const pixel = box.side / this.pixels;
    const lone = (marks) => (marks.length > MOST_NAMED ? [] : marks.filter((mark) => !mark.hidden));
    const large = rings.filter((ring) => ring.shared && ring.size > 50 * pixel);
    const atTop = ({ xs, ys, name }) => {
      const top = ys.indexOf(Math.max(...ys));
      return { x: xs[top], y: ys[top], name };
    };
    const candidates = [
      ...this.explorer.signposts(),
      ...large.map(atTop),
      ...lone(seenDiscs).filter((mark) => discs.radius[mark.row] > 6 * pixel),
      ...lone(seenClauses),
    ];
    const names = [];
    for (const { x, y, name, radius = 0, found } of candidates) {
      if (names.some((other) => other.x === x && other.y === y)) continue;
      const text = name.length > 48 ? `${name.slice(0, 47)}…` : name;
      const [column, halfWidth] = [(x - box.x) / pixel, 3.3 * text.length + 3];
      const rowAt = (offset) => (y - box.y) / pixel - offset;
      const touches = (other, offset) =>
        Math.abs(other.column - column) < other.halfWidth + halfWidth &&
        Math.abs(other.row - rowAt(offset)) < 15;
      // A name goes on a large disc, and under any other mark. A picked one may also go above.
      const below = radius / pixel + 12;
      const offsets = radius > 12 * pixel ? [0] : found ? [below, -below] : [below];
      const offset = offsets.find((tried) => !names.some((other) => touches(other, tried)));
      if (offset !== undefined)
        names.push({ x, y, text, offset, column, halfWidth, row: rowAt(offset) });
    }
    return names;
  }

  paintFractal() {
    const { box, pixels } = this;
    if (JSON.stringify(box) === this.painted) return;
    this.painted = JSON.stringify(box);
    const bytes = attractorImage(box, pixels);
    const { Uint32NDArray } = Bokeh.require("core/util/ndarray");
    const image = new Uint32NDArray(bytes.buffer, [pixels, pixels]);
    fill(this.sources.fractal, [{ ...box, image }]);
  }
}
