// What the reader has searched for and picked, and how the two plots and the lists follow it.

const MOST_LISTED = 300;
const STEP_TIME = 550; // milliseconds for one application of a map
const WHOLE_SQUARE = { x: 0, y: 0, side: 1 };

const boxAround = (x, y, side) => ({ x: x - side / 2, y: y - side / 2, side });
const everyRow = (table) => Array.from(table.x, (_, row) => row);

/** Call `draw` with a share that runs from 0 to 1. Returns a function that stops it. */
function animate(milliseconds, draw) {
  const start = performance.now();
  let frame = requestAnimationFrame(function step() {
    const share = Math.min((performance.now() - start) / milliseconds, 1);
    draw(share);
    if (share < 1) frame = requestAnimationFrame(step);
  });
  return () => cancelAnimationFrame(frame);
}

class Explorer {
  constructor() {
    this.found = new Set(); // the discs that are ringed
    this.clause = null;
    this.places = []; // what the close-up can show
    this.arrived = false; // whether the picked clause's point has reached its leaves
    [this.main, this.closeUp] = views.map((view) => new View(view, this));
    const { search, clauses: list, places } = widgets;
    search.properties.value_input.change.connect(() => this.search(search.value_input));
    list.properties.value.change.connect(() => {
      if (list.value.length && +list.value[0] !== this.clause) this.pickClause(+list.value[0]);
    });
    places.properties.value.change.connect(() => {
      if (places.value.length) this.closeUp.show(this.places[+places.value[0]].box);
    });
    this.search("");
    const [first] = settings.query.length ? settings.query : everyRow(clauses);
    if (first !== undefined) this.pickClause(first);
  }

  /** Ring the discs whose names are `text`, or else contain it. With no text, list the query. */
  search(text) {
    const plain = (name) => name.toLowerCase().replace(/^['"]|['"]$/g, "");
    const wanted = plain(text.trim());
    if (!wanted) {
      const rows = settings.query.length ? settings.query : everyRow(clauses);
      this.listClauses(rows, settings.query.length ? " for the query" : "");
      this.pick(null, [], []);
      return;
    }
    const containing = everyRow(discs).filter((row) => plain(discs.name[row]).includes(wanted));
    const exact = containing.filter((row) => plain(discs.name[row]) === wanted);
    this.pickDiscs(exact.length ? exact : containing);
  }

  pickDiscs(rows) {
    const chosen = new Set(rows);
    const having = everyRow(clauses).filter((row) => clauses.discs[row].some((d) => chosen.has(d)));
    this.listClauses(having, ` with ${plural(rows.length, "disc")} found`);
    const places = rows.slice(0, MOST_LISTED).map((row, n) => this.discPlace(row, `disc ${n + 1}`));
    this.pick(null, rows, places);
  }

  pickClause(row) {
    const [paths, own] = [clauses.paths[row], clauses.discs[row]];
    const smallest = Math.min(...paths.map((_, place) => ringOf(row, place).size));
    const root = {
      label: "its point, where the inverse images meet",
      box: boxAround(clauses.x[row], clauses.y[row], 8 * smallest),
    };
    const leaves = own.slice(0, MOST_LISTED);
    const places = leaves.map((disc, place) => this.discPlace(disc, paths[place] ?? "linked"));
    this.pick(row, own, [root, ...places]);
    this.travel(row);
  }

  discPlace(row, prefix) {
    const box = boxAround(discs.x[row], discs.y[row], 9 * discs.radius[row]);
    return { label: `${prefix}: ${discs.name[row]}`, box };
  }

  pick(clause, found, places) {
    this.stopTravel?.();
    Object.assign(this, { clause, found: new Set(found), places, arrived: false });
    widgets.clauses.value = clause === null ? [] : [String(clause)];
    widgets.places.options = places.map(({ label }, number) => [String(number), label]);
    widgets.places.value = places.length ? ["0"] : [];
    this.closeUp.show(places.length ? places[0].box : WHOLE_SQUARE);
    for (const view of [this.main, this.closeUp]) {
      fill(view.sources.steps, []);
      fill(view.sources.travellers, []);
      view.refillAtRest();
    }
  }

  listClauses(rows, which) {
    const listed = rows.slice(0, MOST_LISTED);
    const some = listed.length < rows.length ? `; the first ${listed.length}` : "";
    widgets.clauses.title = `${plural(rows.length, "clause")}${which}${some}`;
    widgets.clauses.options = listed.map((row) => [String(row), clauses.name[row]]);
  }

  /** Move a clause's point down its tree, a level at a time: left maps dashed, right maps solid. */
  travel(row) {
    const paths = clauses.paths[row];
    const prefixes = paths.flatMap((path) => [...path].map((_, n) => path.slice(0, n + 1)));
    const at = (path) => forward(path, clauses.x[row], clauses.y[row]);
    const depth = Math.max(...paths.map((path) => path.length));
    this.stopTravel = animate(depth * STEP_TIME, (share) => {
      const steps = [],
        travellers = [];
      for (const path of new Set(prefixes)) {
        const gone = Math.min(share * depth - (path.length - 1), 1);
        if (gone <= 0) continue;
        const [[x0, y0], [x1, y1]] = [at(path.slice(0, -1)), at(path)];
        const [x, y] = gone < 1 ? [x0 + gone * (x1 - x0), y0 + gone * (y1 - y0)] : [x1, y1];
        steps.push({ xs: [x0, x], ys: [y0, y], dash: path.endsWith("L") ? "dashed" : "solid" });
        travellers.push({ x, y });
      }
      fill(this.main.sources.steps, steps);
      fill(this.main.sources.travellers, travellers);
      this.arrived = share === 1;
      if (this.arrived) this.main.refill();
    });
  }

  /** The picked clause and its leaves, which are named even among a crowd. */
  signposts() {
    if (this.clause === null) return [];
    const post = (table, row) => {
      const [x, y, name] = [table.x[row], table.y[row], table.name[row]];
      return { x, y, name, radius: table.radius?.[row], found: true };
    };
    const leaves = clauses.discs[this.clause].slice(0, clauses.paths[this.clause].length);
    const reached = this.arrived ? leaves : [];
    return [post(clauses, this.clause), ...reached.map((disc) => post(discs, disc))];
  }

  showWholeSquare() {
    this.fly(WHOLE_SQUARE);
  }

  flyIn() {
    this.fly(this.closeUp.box);
  }

  /** Zoom the main plot by equal factors, about the one point that both boxes have in one place. */
  fly(to) {
    this.stopFlight?.();
    const from = this.main.box;
    const ratio = to.side / from.side;
    this.stopFlight = animate(500 + 250 * Math.abs(Math.log10(ratio)), (share) => {
      const side = from.side * ratio ** share;
      const moved = Math.abs(ratio - 1) < 0.01 ? share : (side - from.side) / (to.side - from.side);
      const [x, y] = [from.x + moved * (to.x - from.x), from.y + moved * (to.y - from.y)];
      this.main.show(share < 1 ? { x, y, side } : to);
    });
  }
}

window.fraclog = new Explorer();
