function newCard(template, card) {
  const item = template.content.firstElementChild.cloneNode(true);
  const part = (selector) => item.querySelector(selector);
  part("b").textContent = card.title;
  part(".count").textContent = card.count;
  part(".species").textContent = card.species;
  part(".species").classList.toggle("italic", card.italic);
  part("small").textContent = card.facts.join("\n");
  part(".open").title = `Watch it at frame ${card.frame.toLocaleString("en")}`;

  // The box's place in the frame stands in until the picture comes, or if there is none.
  const [x, y, right, bottom] = card.box;
  part("svg").setAttribute("viewBox", `0 0 ${card.size.join(" ")}`);
  for (const [name, value] of Object.entries({ x, y, width: right - x, height: bottom - y })) {
    part(".box").setAttribute(name, value);
  }
  const image = part("img");
  image.onerror = () => image.remove();
  if (card.picture) image.src = card.picture;
  else image.remove();
  return item;
}

function showFlag(item, card, data, send) {
  const [box, note] = item.querySelectorAll("input");
  box.parentElement.hidden = !data.flags;
  box.parentElement.title = data.canFlag ? "Flag it for whoever corrects the truth" : "This link only lets you view";
  box.disabled = note.disabled = !data.canFlag;
  note.maxLength = data.longestNote;
  // An answer to an earlier click must not undo what was ticked or typed since.
  if (item.saved !== card.note) {
    box.checked = card.note !== null;
    if (!note.matches(":focus")) note.value = card.note ?? "";
    item.saved = card.note;
  }
  note.hidden = !box.checked;
  box.onchange = note.onchange = () => {
    note.hidden = !box.checked;
    send(card.key, box.checked ? note.value : null);
  };
}

function render({ data, parentElement, setTriggerValue }) {
  const list = parentElement.querySelector(".cards");
  const contents = JSON.stringify(data.cards.map(({ note, ...rest }) => rest));
  if (list.contents !== contents) {
    list.contents = contents;
    list.unsaved = {};
    list.replaceChildren(...data.cards.map((card) => newCard(parentElement.querySelector("template"), card)));
  }

  // Clicks in quick succession can reach the server as one, so each carries all that are unsaved.
  function sendFlag(key, note) {
    list.unsaved[key] = note?.trim() ?? null;
    setTriggerValue("flagged", { ...list.unsaved });
  }
  data.cards.forEach((card, place) => {
    const item = list.children[place];
    if (list.unsaved[card.key] === card.note) delete list.unsaved[card.key];
    item.querySelector(".open").onclick = () => setTriggerValue("opened", card.key);
    showFlag(item, card, data, sendFlag);
  });

  const pager = parentElement.querySelector("nav");
  pager.hidden = data.pages < 2;
  pager.querySelector("span").textContent = `Page ${data.page} of ${data.pages}`;
  for (const button of pager.querySelectorAll("button")) {
    const page = data.page + Number(button.value);
    button.disabled = page < 1 || page > data.pages;
    button.onclick = () => {
      setTriggerValue("page", page);
      list.scrollIntoView();
    };
  }
}
