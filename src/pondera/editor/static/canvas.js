// Gestures on the SVG that the server draws. A drag stays in the page until it ends.
history.replaceState(null, "", location.pathname); // keeps the token out of the history

const pondera = (() => {
  const TOOL_KEYS = { v: "select", c: "chance", d: "decision", u: "utility", l: "link", n: "join" };
  const SHORTCUTS = { z: "undo", Z: "redo", y: "redo", c: "copy", x: "cut", v: "paste", a: "select_all" };
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const SLOP = 4, MARGIN = 70, SMALLEST = 0.01, PATIENCE = 20000;
  const parts = new Map(), nodes = new Map();
  const view = { x: 0, y: 0, scale: 1 };
  let owners = new Map();  // the instance in whose box each card lies
  let host, world, boxes, links, cards, band, handle, drag, hovered;
  let chosen = new Set(), stretch = [1, 1], tool = "select", isPanning = false, mustFit = true;
  let firstClick = "";  // what the first click of a possible pair did
  let lastAdded = "chance";  // what a double click on the background adds
  let held = null, holding;  // keys typed for a box that is still on its way
  let unsent = null;  // the box whose text the server has not been asked to keep

  const send = (verb, ...values) => emitEvent("gesture", { verb, values });
  const centre = (name) => {
    const { e, f } = nodes.get(name).transform.baseVal[0].matrix;
    return { x: e, y: f };
  };
  const rootsOf = (names) => [...new Set([...names].map((name) => owners.get(name) ?? name))];
  const stored = ({ x, y }) => [Math.round(x / stretch[0]), Math.round(y / stretch[1])];
  const pointer = (event) => {
    const box = host.getBoundingClientRect();
    return {
      x: (event.clientX - box.left - view.x) / view.scale,
      y: (event.clientY - box.top - view.y) / view.scale,
    };
  };
  const nodeAt = (event) =>
    document.elementFromPoint(event.clientX, event.clientY)?.closest("#canvas .pd-node");
  const stateAt = (node, event) =>
    [...node.querySelectorAll(".pd-state")].findIndex((row) => {
      const box = row.getBoundingClientRect();
      return box.top <= event.clientY && event.clientY <= box.bottom;
    });

  function look() {
    world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
  }

  function lookAt(x, y, scale) {
    Object.assign(view, { scale, x: host.clientWidth / 2 - x * scale, y: host.clientHeight / 2 - y * scale });
    look();
  }

  function fit() {
    if (!nodes.size) return;
    const box = (boxes.firstChild ? world : cards).getBBox();
    const across = (host.clientWidth - 2 * MARGIN) / box.width;
    const down = (host.clientHeight - 2 * MARGIN) / box.height;
    const scale = Math.min(1.15, across, down);
    if (scale >= SMALLEST) return lookAt(box.x + box.width / 2, box.y + box.height / 2, scale);
    const { x, y } = centre(nodes.keys().next().value); // the whole would be too small to see
    lookAt(x, y, 0.5);
  }

  function zoom(factor, x = host.clientWidth / 2, y = host.clientHeight / 2) {
    const scale = Math.min(4, Math.max(SMALLEST, view.scale * factor)), by = scale / view.scale;
    Object.assign(view, { scale, x: x - (x - view.x) * by, y: y - (y - view.y) * by });
    look();
  }

  function show(changed, gone, spread, within) {
    use(tool); // which shows the tools. Any later, and every part would be styled twice.
    owners = new Map(Object.entries(within));
    for (const key of [...gone, ...Object.keys(changed)]) {
      nodes.delete(parts.get(key)?.dataset.node);
      parts.get(key)?.remove();
      parts.delete(key);
    }
    const holder = document.createElementNS(world.namespaceURI, "g");
    holder.innerHTML = Object.values(changed).join("");
    const fresh = [...holder.children];
    Object.keys(changed).forEach((key, at) => {
      const part = fresh[at], names = JSON.parse(key);
      parts.set(key, part);
      // Markup cannot carry every character of a name.
      if (names.length === 1) {
        const layer = part.classList.contains("pd-instance") ? boxes : cards;
        nodes.set((part.dataset.node = names[0]), layer.appendChild(part));
      } else {
        [part.dataset.source, part.dataset.target] = names;
        const reach = part.appendChild(part.querySelector(".pd-line").cloneNode());
        reach.setAttribute("class", "reach");
        reach.removeAttribute("style");
        links.append(part);
      }
    });
    hover(nodes.get(hovered)); // or a late picture would take the ring from under the pointer
    if (mustFit || `${spread}` !== `${stretch}`) fit();
    [stretch, mustFit] = [spread, false];
    host.classList.toggle("empty", !nodes.size);
  }

  function select(names, link) {
    chosen = new Set(names);
    for (const part of parts.values()) {
      const { node, source, target } = part.dataset;
      const isChosen = chosen.has(node) || (!!link && link.includes(source) && link.includes(target));
      part.classList.toggle("chosen", isChosen);
    }
  }

  function choose(names, link = null) {
    select(names, link);
    send("select", names, link);
  }

  function use(name) {
    document.body.dataset.tool = tool = name;
  }

  function hover(node) {
    hovered = node?.dataset.node;
    handle.style.display = node ? "" : "none";
    if (!node) return;
    const { x, y } = centre(hovered);
    handle.setAttribute("transform", `translate(${x} ${y + node.getBBox().height / 2})`);
  }

  // Each kind of drag is an object with `move` and `end`.

  function panning(start) {
    const { x, y } = view;
    return {
      move(event) {
        view.x = x + event.clientX - start.clientX;
        view.y = y + event.clientY - start.clientY;
        look();
      },
      end() {},
    };
  }

  function linking(source) {
    const from = centre(source);
    return {
      move(event) {
        const to = pointer(event);
        band.setAttribute("d", `M${from.x} ${from.y}L${to.x} ${to.y}`);
      },
      end(event) {
        const target = nodeAt(event)?.dataset.node;
        if (target !== undefined && target !== source) send(tool === "join" ? "join" : "link", source, target);
      },
    };
  }

  function banding(start) {
    const from = pointer(start), kept = start.shiftKey ? [...chosen] : [];
    return {
      move(event) {
        const to = pointer(event);
        band.setAttribute("d", `M${from.x} ${from.y}H${to.x}V${to.y}H${from.x}Z`);
      },
      end(event) {
        const to = pointer(event), between = (a, b, c) => (a - b) * (a - c) < 0;
        const inside = [...nodes.keys()].filter((name) => {
          const { x, y } = centre(name);
          return between(x, from.x, to.x) && between(y, from.y, to.y);
        });
        choose([...new Set([...kept, ...inside])]);
      },
    };
  }

  function moving(start, name, row) {
    const from = pointer(start), roots = new Set(rootsOf(chosen));
    const moves = (one) => roots.has(owners.get(one) ?? one);
    const homes = [...nodes.keys()].filter(moves).map((one) => [one, centre(one)]);
    const tied = [...links.children].filter(
      ({ dataset }) => moves(dataset.source) || moves(dataset.target),
    );
    return {
      move(event) {
        const to = pointer(event);
        for (const [one, { x, y }] of homes) {
          nodes.get(one).setAttribute("transform", `translate(${x + to.x - from.x} ${y + to.y - from.y})`);
        }
        for (const link of tied) {
          const a = centre(link.dataset.source), b = centre(link.dataset.target);
          link.classList.add("loose");
          link.querySelector(".pd-line").setAttribute("d", `M${a.x} ${a.y}L${b.x} ${b.y}`);
        }
      },
      end(event, hasMoved) {
        if (hasMoved) send("move", [...roots].map((one) => [one, stored(centre(one))]));
        else if (row >= 0) send((firstClick = "observe"), name, row);
        else if (chosen.size > 1) choose([name]);
      },
    };
  }

  function begin(event) {
    const node = event.target.closest(".pd-node"), link = event.target.closest(".pd-link");
    const name = node?.dataset.node;
    if (event.button === 1 || isPanning) return panning(event);
    if (event.button === 0) {
      if (event.target === handle) return linking(hovered);
      const isLinking = tool === "link" || tool === "join";
      if (isLinking && node) return linking(name);
      if (tool !== "select" && !isLinking) {
        send((firstClick = "add"), (lastAdded = tool), ...stored(pointer(event)));
        return use("select");
      }
    }
    if (link) return choose([], [link.dataset.source, link.dataset.target]);
    if (!node) return event.button ? choose([]) : banding(event);
    if (event.altKey && event.button === 0) return choose([name]), send("open", name);
    if (event.button === 0 && (event.shiftKey || event.ctrlKey || event.metaKey)) {
      return choose(chosen.has(name) ? [...chosen].filter((one) => one !== name) : [...chosen, name]);
    }
    if (!chosen.has(name)) choose([name]);
    return event.button ? undefined : moving(event, name, stateAt(node, event));
  }

  function holdKeys() {
    held ??= [];
    clearTimeout(holding);
    holding = setTimeout(() => (held = null), PATIENCE);
  }

  function hold(event) {
    if (event.key === "Escape") held = null;
    if (!held || event.ctrlKey || event.metaKey) return;
    held.push(event.key);
    event.preventDefault();
    event.stopPropagation();
  }

  async function takeKeys(box, lettersKept) {
    box.setSelectionRange(0, box.value.length - lettersKept);
    // One key to a turn, so that the box has taken in each before the next, or Enter.
    while (held) {
      await new Promise((resume) => setTimeout(resume));
      const key = held?.shift();
      if (key === undefined) held = null;
      else if (key === "Enter" || key === "Tab") (held = null), box.blur();
      else if (key === "Backspace") document.execCommand("delete");
      else if ([...key].length === 1) document.execCommand("insertText", false, key);
    }
  }

  function rename() {
    holdKeys();
    send("rename");
  }

  function press(event) {
    if (event.target.closest("input, textarea, [role=dialog], .q-menu, .q-select, .cm-editor")) return;
    const key = event.key.toLowerCase(), isCommand = event.ctrlKey || event.metaKey;
    const click = (label) => document.querySelector(`[aria-label="${label}"]`).click();
    if (isCommand) {
      const verb = SHORTCUTS[event.shiftKey ? key.toUpperCase() : key];
      if (key === "c" && `${getSelection()}`) return;
      if (verb) send(verb);
      else if (key === "f") click("Find a node");
      else return;
    } else if (key === "delete" || key === "backspace") send("delete");
    else if (key === "escape") use("select"), choose([]);
    else if (key === "f2" && chosen.size === 1) rename();
    else if (key === "f") fit();
    else if (key === " " && !event.target.closest("button")) isPanning = true;
    else if (TOOL_KEYS[key]) use(TOOL_KEYS[key]);
    else if (ARROWS[event.key] && chosen.size) {
      const [across, down] = ARROWS[event.key];
      const step = ({ x, y }) => stored({ x: x + 10 * across, y: y + 10 * down });
      send("move", rootsOf(chosen).map((name) => [name, step(centre(name))]));
    } else return;
    event.preventDefault();
  }

  function attach() {
    host = document.getElementById("canvas");
    host.insertAdjacentHTML(
      "afterbegin",
      `<svg class="pondera pd-auto"><g><g></g><g></g><g></g><path class="band"/><circle class="handle" r="6"/></g></svg>`,
    );
    const svg = host.firstChild;
    world = svg.firstChild;
    [boxes, links, cards, band, handle] = world.children;
    const down = (event) => {
      // The second click of a pair must not undo what the first did.
      if (event.detail > 1 && firstClick) {
        if (firstClick === "add") rename();
        return event.preventDefault();
      }
      firstClick = "";
      document.activeElement?.blur(); // so that what was typed goes to the node that it was typed for
      const gesture = begin(event);
      drag = gesture && { gesture, start: event, hasMoved: false };
    };
    svg.addEventListener("mousedown", down); // which counts clicks, as pointerdown does not
    svg.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "mouse") event.preventDefault(), down(event);
    });
    const pointAt = ({ target }) => {
      if (!drag && target !== handle) hover(target.closest(".pd-node:not(.pd-instance)"));
    };
    svg.addEventListener("pointerover", pointAt);
    svg.addEventListener("pointermove", pointAt); // within the node on which a drag has ended
    addEventListener("pointermove", (event) => {
      if (!drag) return;
      const way = Math.hypot(event.clientX - drag.start.clientX, event.clientY - drag.start.clientY);
      if (!(drag.hasMoved ||= way > SLOP)) return;
      hover(null);
      drag.gesture.move(event);
    });
    addEventListener("pointerup", (event) => {
      drag?.gesture.end(event, drag.hasMoved);
      drag = null;
      band.removeAttribute("d");
    });
    svg.addEventListener("dblclick", (event) => {
      const node = nodeAt(event);
      if (firstClick) return;
      if (node) send("open", node.dataset.node);
      else if (event.target === svg && tool === "select") send("add", lastAdded, ...stored(pointer(event))), rename();
    });
    const scroll = (event) => {
      event.preventDefault();
      const box = host.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey) {
        return zoom(0.998 ** event.deltaY, event.clientX - box.left, event.clientY - box.top);
      }
      view.x -= event.deltaX;
      view.y -= event.deltaY;
      look();
    };
    svg.addEventListener("wheel", scroll, { passive: false });
    addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && event.key === "s") {
        event.preventDefault();
        document.activeElement?.blur();
        document.querySelector('[aria-label="Save"]').click();
      } else press(event);
    });
    addEventListener("keydown", hold, true);
    addEventListener("pointerdown", () => (held = null), true);
    addEventListener("input", ({ target }) => (unsent = target.closest(".commits")), true);
    addEventListener("change", () => (unsent = null), true);
    addEventListener("keyup", ({ key }) => (isPanning &&= key !== " "));
    addEventListener("beforeunload", (event) => {
      if (unsent?.isConnected || document.querySelector(".relation, .unapplied")) event.preventDefault();
    });
    let width = host.clientWidth;
    new ResizeObserver(() => {
      if (width !== (width = host.clientWidth)) fit();
    }).observe(host);
    send("ready");
  }

  const reveal = (name) => nodes.has(name) && lookAt(centre(name).x, centre(name).y, Math.max(view.scale, 0.9));
  return { attach, show, select, use, fit, zoom, reveal, holdKeys, takeKeys, fitNext: () => (mustFit = true) };
})();
