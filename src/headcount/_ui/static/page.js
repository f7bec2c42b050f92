// The server draws every screen from one state, which lives in this tab's history.

const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const [main, form, view, message] = ["main", "#options", "#view", "#message"].map(one);
const { file, limit } = JSON.parse(document.body.dataset.settings);

let state = history.state ?? { screen: "start", request: "", text: "", options: {}, ...file };
let cancel = new AbortController();
let edited = null;

const formName = () => (state.screen === "lesson" ? "lesson" : state.request);
const options = () => (state.options[formName()] ??= {});

async function send(path, init) {
  const response = await fetch(path + location.search, { method: "POST", ...init });
  if (!response.ok) throw new Error(response.statusText);
  one("#stopped").hidden = true;
  return response;
}

// The reply is a line of JSON for each report of progress, and then one with the result.
async function ask(signal, extra) {
  const body = JSON.stringify({ ...state, options: options(), ...extra });
  const response = await send("/work", { body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", part; !(part = await reader.read()).done; ) {
    const lines = (text + part.value).split("\n");
    text = lines.pop();
    for (const reply of lines.map((line) => JSON.parse(line))) {
      one("#stage").textContent = reply.stage ?? "";
      if (reply.error) complain(reply.error, reply.field);
      if (!reply.stage) return reply;
    }
  }
  throw new Error("The reply broke off.");
}

function failed(error) {
  one("#stage").textContent = "";
  if (error.name !== "AbortError") one("#stopped").hidden = false;
}

// Quick work is left to finish, so that a moving slider keeps drawing. Slow work is cancelled.
function oneAtATime(patience, task) {
  let [turn, running, control] = [0, null, null];
  return async () => {
    const mine = ++turn;
    await Promise.race([running, pause(patience)]);
    if (mine !== turn) return;
    control?.abort();
    control = new AbortController();
    const signal = AbortSignal.any([control.signal, cancel.signal]);
    running = task(signal, () => mine === turn).catch(failed);
  };
}

const drawScreen = oneAtATime(300, async (signal, isLatest) => {
  const { screen } = state;
  const { html, error } = await ask(signal);
  if (!error) complain("");
  // What is half typed is often wrong, so the last answer stays, dimmed.
  const stale = view.classList.toggle("stale", !html || Boolean(error && edited));
  if (!stale && screen === state.screen) show(html);
  main.ariaBusy = !isLatest();
  if (!stale && isLatest()) drawPictures();
});

const drawPictures = oneAtATime(2000, async (signal) => {
  for (const image of all("img[data-picture]:not(details:not([open]) *)")) {
    const wanted = { picture: Number(image.dataset.picture), narrow: view.clientWidth < 500 };
    const { data } = image.isConnected ? await ask(signal, wanted) : {};
    if (!data) return;
    image.src = `data:image/png;base64,${data}`;
    delete image.dataset.picture;
  }
});

// What was unfolded, scrolled or focused stays so, and old pictures stay until the new are drawn.
function show(html) {
  const focused = view.contains(document.activeElement) && document.activeElement;
  const before = all("[id]", view).map(({ id, src, open, scrollTop, scrollLeft }) =>
    src ? { id, src } : { id, open, scrollTop, scrollLeft });
  view.innerHTML = html;
  for (const kept of before) Object.assign(document.getElementById(kept.id) ?? {}, kept);
  if (focused) (document.getElementById(focused.id) ?? view).focus({ preventScroll: true });
}

// A message goes beside the field that the server names, or else the one whose change brought it.
function complain(text, name) {
  if (text === message.textContent && message.checkVisibility()) return;
  for (const each of all("[aria-invalid]")) each.ariaInvalid = null;
  message.textContent = text;
  if (!text) return;
  const field = form.elements[name] ?? edited ?? one("#seen") ?? one("#text");
  field.ariaInvalid = true;
  field.closest(".field").append(message);
  message.closest("details")?.setAttribute("open", "");
}

function restore() {
  [state, edited] = [structuredClone(history.state), null];
  if (form.dataset.name !== formName()) {
    one("#data").append(message);
    form.dataset.name = formName();
    form.innerHTML = one(`#form-${formName()}`)?.innerHTML ?? "";
  }
  document.body.dataset.screen = state.screen;
  one("#text").value = state.text;
  one("#name").textContent = state.name ?? "";
  for (const field of all("[name]", form)) {
    const texts = (options()[field.name] ??= field.dataset.default?.split("\n") ?? []);
    if (field.type === "checkbox") field.checked = texts.length > 0;
    else field.value = texts.join("\n");
    labelSliders();
  }
  for (const step of all("nav button")) {
    const { screen } = JSON.parse(step.dataset.go);
    step.ariaCurrent = screen === state.screen ? "page" : null;
    step.disabled = !state.request && !["start", "lesson"].includes(screen);
  }
  main.ariaBusy = true;
  drawScreen();
}

function labelSliders() {
  for (const slider of all("[type=range]", form)) {
    slider.max = form.elements[slider.dataset.max]?.value || slider.max;
    slider.labels[0].lastElementChild.value = Number(slider.value).toLocaleString("en");
  }
}

function go(changes, amendments) {
  if (changes.screen && changes.screen !== state.screen) {
    view.replaceChildren();
    view.focus();
    scrollTo(0, 0);
  }
  Object.assign(state, changes);
  Object.assign(options(), amendments);
  history.pushState(state, "");
  restore();
}

// Other data take the place of the old, and of all that was said about them.
function replaceData(changes, amendments) {
  if (state.key) send(`/files/${state.key}`, { method: "DELETE" }).catch(failed);
  const kept = state.key || state.text ? { lesson: state.options.lesson } : state.options;
  go({ key: null, name: null, text: "", start: 0, options: kept, ...changes }, amendments);
}

async function upload(body) {
  if (body.size >= limit) return complain(`The limit is ${limit / 1e6} MB. Use the command line.`);
  one("#stage").textContent = `Opening ${body.name}`;
  const { key } = await (await send("/files", { body, signal: cancel.signal })).json();
  const screen = ["start", "lesson"].includes(state.screen) ? "start" : "table";
  replaceData({ key, name: body.name, screen });
}

// A button, or a choice in a list, says in its data attributes what it does.
async function act(control) {
  const { go: changes, options: amendments, example, download, copy } = control.dataset;
  const amended = JSON.parse(amendments ?? "{}");
  if (example) replaceData(JSON.parse(example), amended);
  else if (changes || amendments) go(JSON.parse(changes ?? "{}"), amended);
  else if (download) {
    const { data, name } = await ask(cancel.signal, { download: download.split(" ") });
    const link = { href: `data:application/octet-stream;base64,${data}`, download: name };
    if (data) Object.assign(document.createElement("a"), link).click();
  } else if (copy) {
    getSelection().selectAllChildren(one(copy));
    navigator.clipboard.writeText(one(copy).textContent).then(() => (control.innerText = "Copied"));
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.selectedOptions?.[0].dataset.options) return act(target.selectedOptions[0]);
  if (target.files) return upload(target.files[0]).catch(failed).then(() => (target.value = ""));
  labelSliders();
  state.text = one("#text").value;
  for (const field of all("[name]", form)) {
    const text = field.type === "checkbox" && !field.checked ? "" : field.value;
    options()[field.name] = text.split("\n").filter((line) => line.trim());
  }
  [edited, main.ariaBusy] = [target, true];
  drawScreen();
  history.replaceState(state, "");
});

one("#cancel").addEventListener("click", () => {
  cancel.abort();
  cancel = new AbortController();
  main.ariaBusy = false;
  show(one("#cancelled").innerHTML);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    main.classList.toggle("dragging", type === "dragover");
    if (type === "drop") upload(event.dataTransfer.files[0]).catch(failed);
  });
}

addEventListener("click", ({ target }) => target.matches("button") && act(target).catch(failed));
addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", restore);
view.addEventListener("toggle", drawPictures, true);
one("#choose").addEventListener("click", () => one("#file").click());
history.replaceState(state, "");
restore();
