// A box outlives its element, so that an upload goes on while Streamlit redraws the page.
const boxes = (globalThis.uwdashUploads ??= new Map());
const ASK_FIRST_BYTES = 4e6;

function bytes(count) {
  const power = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), 4);
  const value = count / 1000 ** power;
  return `${value.toFixed(power && value < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

// XMLHttpRequest, because fetch does not report how much it has sent.
function post(item, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = (item.request = new XMLHttpRequest());
    request.open("POST", url);
    request.responseType = "json";
    request.upload.onprogress = onProgress;
    request.onerror = request.onabort = () => reject(new Error("The connection was lost."));
    request.onload = () => {
      if (request.status < 300) resolve(request.response);
      else reject(new Error(request.response?.detail ?? `Refused, with status ${request.status}.`));
    };
    request.send(body);
  });
}

class Box {
  items = [];
  sending = false;
  unreported = false;

  show(component) {
    const { data, parentElement } = (this.component = component);
    const [input, drop] = ["input", ".drop"].map((name) => parentElement.querySelector(name));
    parentElement.querySelector(".title").textContent = data.label;
    parentElement.querySelector(".hint").textContent = data.disabled
      ? "Uploading needs the edit key."
      : `or drop ${data.multiple ? "files" : "a file"} here`;
    Object.assign(input, { multiple: data.multiple, disabled: data.disabled });
    input.accept = data.accept.join(",");
    input.ondragenter = () => drop.classList.add("over");
    input.ondragleave = input.ondrop = () => drop.classList.remove("over");
    input.onchange = () => {
      this.add([...input.files]);
      input.value = "";
    };
    // Between uploads, the server says which files are there.
    if (this.unreported) this.report();
    else if (!this.sending) this.items = [...data.files, ...this.items.filter((one) => one.error)];
    this.draw();
  }

  add(files) {
    if (!files.length) return;
    const { multiple } = this.component.data;
    for (const item of this.items) if (item.error || !multiple) this.discard(item);
    this.items.push(...files.map((file) => ({ file, name: file.name, size: file.size, sent: 0 })));
    this.draw();
    this.sendAll();
  }

  discard(item) {
    this.items = this.items.filter((other) => other !== item);
    item.request?.abort();
    if (item.id) fetch(`${this.component.data.url}/${item.id}`, { method: "DELETE" });
  }

  async sendAll() {
    if (this.sending) return;
    this.sending = true;
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    for (let item; (item = this.items.find((one) => !one.id && !one.error)); ) {
      await this.send(item).catch((error) => (item.error = error.message));
      this.describe(item);
    }
    removeEventListener("beforeunload", warn);
    this.sending = false;
    this.report();
  }

  // A user who has gone to another page meanwhile finds the files on coming back.
  report() {
    this.unreported = !this.component.parentElement.isConnected;
    const ids = this.items.flatMap((item) => item.id ?? []);
    if (!this.unreported) this.component.setStateValue("ids", ids);
  }

  async send(item) {
    const { accept, url } = this.component.data;
    if (accept.length && !accept.some((suffix) => item.name.toLowerCase().endsWith(suffix))) {
      throw new Error(`Choose one of these kinds of file: ${accept.join(" ")}`);
    }
    if (item.size > ASK_FIRST_BYTES) await post(item, `${url}/check?size=${item.size}`);
    const address = `${url}?${new URLSearchParams({ filename: item.name })}`;
    const answer = await post(item, address, item.file, (event) => {
      item.sent = event.loaded;
      this.describe(item);
    });
    item.id = answer.id;
  }

  draw() {
    const { parentElement } = this.component;
    const template = parentElement.querySelector("template").content.firstElementChild;
    for (const item of this.items) {
      item.row = template.cloneNode(true);
      item.row.querySelector(".name").textContent = item.name;
      const button = item.row.querySelector("button");
      button.ariaLabel = `Remove ${item.name}`;
      button.onclick = () => {
        this.discard(item);
        this.draw();
        this.sendAll();
      };
      this.describe(item);
    }
    parentElement.querySelector("ul").replaceChildren(...this.items.map((item) => item.row));
  }

  describe({ row, id, error, sent, size }) {
    const state = id ? `${bytes(size)}, uploaded` : `${bytes(sent)} of ${bytes(size)}`;
    row.className = error ? "failed" : "";
    row.querySelector(".state").textContent = error ?? state;
    const bar = row.querySelector("progress");
    Object.assign(bar, { hidden: Boolean(id || error), max: size || 1, value: sent ?? 0 });
  }
}

function render(component) {
  // Ours, because `component.key` changes at each mount.
  const { key } = component.data;
  if (!boxes.has(key)) boxes.set(key, new Box());
  boxes.get(key).show(component);
}
