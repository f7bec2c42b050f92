// The server draws every screen from one state, which lives in this tab's history.

const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const [file, limit] = [document.body.dataset.file, document.body.dataset.limit].map((each) => JSON.parse(each));
const form = one("#options");

let state = history.state ?? { screen: "start", request: "", text: "", options: {}, ...file };
let work = new AbortController();
let drawing = Promise.resolve();
let turn = 0;
let edited = null;

const formName = () => (state.screen === "lesson" ? "lesson" : state.request);
const options = () => (state.options[formName()] ??= {});

// Talking to the server

async function send(path, init) {
  const response = await fetch(path + location.search, { method: "POST", ...init });
  one("#stopped").hidden = response.ok;
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

// The reply is a line of JSON for each report of progress, and then one with the result.
async function ask(extra = {}) {
  const body = JSON.stringify({ ...state, options: options(), ...extra });
  const headers = { "Content-Type": "application/json" };
  const response = await send("/work", { body, headers, signal: work.signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (text + part.value).split("\n");
    text = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      showProgress(message.stage);
      if (message.error) complain(message.error, message.field);
      if (!message.stage) return message;
    }
  }
  throw new Error("The reply broke off.");
}

function failed(error) {
  if (error.name === "AbortError") return;
  showProgress();
  one("#stopped").hidden = false;
}

// Drawing

// Quick work is left to finish, so that a moving slider keeps drawing. Slow work is cancelled.
async function redraw() {
  const mine = ++turn;
  one("main").ariaBusy = true;
  await Promise.race([drawing, pause(300)]);
  if (mine !== turn) return;
  work.abort();
  work = new AbortController();
  await (drawing = ask().then(show).catch(failed));
  if (mine !== turn) return;
  one("main").ariaBusy = false;
  await pause(120);
  if (mine === turn) drawPictures();
}

// Whatever was unfolded or had the focus stays so, and old pictures stay until the new are drawn.
function show({ html, error }) {
  if (!error) complain();
  one("#view").classList.toggle("stale", html === undefined);
  if (html === undefined) return;
  const view = one("#view");
  const focused = view.contains(document.activeElement) && document.activeElement;
  const before = all("[id]", view).map(({ id, open, src, scrollTop, scrollLeft }) => [
    id,
    src ? { src } : { open, scrollTop, scrollLeft },
  ]);
  view.innerHTML = html;
  for (const [id, kept] of before) Object.assign(document.getElementById(id) ?? {}, kept);
  if (focused) (document.getElementById(focused.id) ?? view).focus({ preventScroll: true });
}

async function drawPictures() {
  for (const image of all("img[data-picture]").filter((each) => !each.closest("details:not([open])"))) {
    const picture = Number(image.dataset.picture);
    const reply = await ask({ picture, narrow: image.parentNode.clientWidth < 480 }).catch(failed);
    if (!reply?.data) return;
    image.src = `data:image/png;base64,${reply.data}`;
    delete image.dataset.picture;
  }
}

function showProgress(stage) {
  one("#progress").hidden = !stage;
  one("#stage").textContent = stage ?? "";
}

// A message goes beside the field that the server names, or else the one whose change brought it.
function complain(text = "", name = null) {
  const message = one("#message");
  if (text === message.textContent && message.checkVisibility()) return;
  all("[aria-invalid]").forEach((each) => each.removeAttribute("aria-invalid"));
  message.textContent = text;
  if (!text) return;
  const usual = state.screen === "lesson" ? form.elements.seen : one("#text");
  const field = form.elements[name] ?? (edited?.isConnected ? edited : usual);
  field.ariaInvalid = true;
  field.closest(".field").append(message);
  message.closest("details")?.setAttribute("open", "");
}

function fillControls() {
  if (form.dataset.name !== formName()) {
    one("#data").append(one("#message"));
    form.dataset.name = formName();
    form.replaceChildren(document.getElementById(`form-${formName()}`)?.content.cloneNode(true) ?? "");
  }
  document.body.dataset.screen = state.screen;
  document.body.classList.toggle("has-file", Boolean(state.key));
  one("#text").value = state.text;
  one("#name").textContent = state.name ?? "";
  for (const field of all("[name]", form)) {
    const { default: usual } = field.dataset;
    const texts = (options()[field.name] ??= usual ? [usual] : []);
    if (field.type === "checkbox") field.checked = texts[0] === field.value;
    else field.value = texts.join("\n");
  }
  for (const step of all("nav [data-go]")) {
    const { screen } = JSON.parse(step.dataset.go);
    step.ariaCurrent = screen === state.screen ? "page" : null;
    step.disabled = !state.request && !["start", "lesson"].includes(screen);
  }
  showSliders();
}

function showSliders() {
  for (const slider of all("[type=range]", form)) {
    slider.max = form.elements[slider.dataset.max]?.value || slider.max;
    slider.labels[0].querySelector("output").value = Number(slider.value).toLocaleString("en");
  }
}

// What the user does

function go(changes, amendments = {}) {
  const moved = changes.screen && changes.screen !== state.screen;
  state = structuredClone({ ...state, ...changes });
  Object.assign(options(), amendments);
  history.pushState(state, "");
  edited = null;
  if (moved) {
    one("#view").replaceChildren();
    one("#view").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  fillControls();
  redraw();
}

// Other data take the place of the file, and of all that was said about it.
function replaceData(changes, amendments) {
  if (state.key) send(`/files/${state.key}`, { method: "DELETE" }).catch(failed);
  const { lesson } = state.options;
  go({ key: null, name: null, text: "", start: 0, options: { lesson }, ...changes }, amendments);
}

async function upload(chosen) {
  if (chosen.size >= limit) {
    return complain(`${chosen.name} is over ${limit / 1e6} MB. Use the command line for it.`);
  }
  showProgress(`Opening ${chosen.name}`);
  const { key } = await (await send("/files", { body: chosen, signal: work.signal })).json();
  const screen = ["start", "lesson"].includes(state.screen) ? "start" : "table";
  replaceData({ key, name: chosen.name, screen });
}

async function save(download) {
  const { data, name } = await ask({ download });
  const link = { href: `data:application/octet-stream;base64,${data}`, download: name };
  if (data) Object.assign(document.createElement("a"), link).click();
}

// A button, or a choice in a list, says in its data attributes what it does.
function act(control) {
  const { go: changes, options: amendments, example, download, copy } = control.dataset;
  const amended = JSON.parse(amendments ?? "{}");
  if (example) replaceData(JSON.parse(example), amended);
  else if (changes || amendments) go(JSON.parse(changes ?? "{}"), amended);
  else if (download) save(download.split(" ")).catch(failed);
  else if (copy) {
    navigator.clipboard.writeText(one(copy).textContent).then(() => (control.textContent = "Copied"));
  }
}

document.addEventListener("click", ({ target }) => target.closest("button") && act(target.closest("button")));
one("#view").addEventListener("toggle", ({ target }) => target.open && drawPictures(), true);
one("#choose").addEventListener("click", () => one("#file").click());
form.addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("input", ({ target }) => {
  if (target.id === "text") state.text = target.value;
  else if (target.selectedOptions?.[0].dataset.options) return act(target.selectedOptions[0]);
  else if (target.form !== form) return;
  showSliders();
  for (const field of all("[name]", form)) {
    const empty = field.type === "checkbox" && !field.checked;
    options()[field.name] = empty ? [] : field.value.split("\n").filter((line) => line.trim());
  }
  edited = target;
  redraw();
  history.replaceState(state, "");
});

one("#file").addEventListener("change", ({ target }) => {
  if (target.files.length) upload(target.files[0]).catch(failed);
  target.value = "";
});

one("#cancel").addEventListener("click", () => {
  work.abort();
  work = new AbortController();
  showProgress();
  show({ html: one("#cancelled").innerHTML });
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") upload(event.dataTransfer.files[0]).catch(failed);
  });
}

addEventListener("popstate", () => {
  state = history.state;
  edited = null;
  fillControls();
  redraw();
});

history.replaceState(state, "");
fillControls();
redraw();
