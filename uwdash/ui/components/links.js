const LOCAL_HOST = /^(localhost|127\.[\d.]+|\[::1\])$/;
const LAST_VIEW = "uwdash-last-view";
let timer;

function browserValues() {
  return Object.fromEntries(Object.entries(window.uwdashView ?? {}).map(([k, v]) => [k, `${v}`]));
}

function withValues(address, values) {
  const url = new URL(address);
  for (const [key, value] of Object.entries(values)) url.searchParams.set(key, value);
  return url;
}

async function copy(field) {
  field.select();
  // The clipboard API exists only on https and on localhost.
  const written = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  return written || document.execCommand("copy");
}

function render({ data, parentElement, setStateValue, setTriggerValue }) {
  const [button, note, message, field] = ["button", ".note", "p", "input"].map((selector) =>
    parentElement.querySelector(selector),
  );
  const path = location.pathname;

  // A reload should show new runs, although the address spells out the defaults and pins the runs.
  if (!window.uwdashLoaded && performance.getEntriesByType("navigation")[0]?.type === "reload") {
    const last = JSON.parse(sessionStorage.getItem(LAST_VIEW));
    if (last?.path === path) setTriggerValue("reloaded", { chosen: last.chosen });
  }
  window.uwdashLoaded = true;

  function updateAddress() {
    const url = withValues(location.origin + path, { ...data.values, ...browserValues() });
    if (location.pathname !== path) return;
    if (url.href !== location.href) history.replaceState(history.state, "", url);
    const chosen = [...data.chosen, ...Object.keys(browserValues())];
    sessionStorage.setItem(LAST_VIEW, JSON.stringify({ path, chosen }));
  }
  updateAddress();
  clearInterval(timer);
  const ownTimer = (timer = setInterval(updateAddress, 500));

  button.onclick = async () => {
    const url = withValues(new URL(data.url, location.href), browserValues());
    field.value = url.href;
    note.hidden = false;
    const outcome = (await copy(field)) ? "Link copied." : "Copy this link.";
    message.textContent = LOCAL_HOST.test(url.hostname)
      ? `${outcome} It works only on this computer. For a colleague, download the report or the bundle on the Compare page.`
      : `${outcome} It keeps these runs and this truth.`;
  };
  field.onblur = () => (note.hidden = true);

  // A saved view needs them too, and only the server can save one.
  document.onpointerdown = ({ target }) => {
    const changed = JSON.stringify(browserValues()) !== JSON.stringify(data.browser);
    if (changed && target.closest?.(".st-key-saved-views")) setStateValue("browser", browserValues());
  };
  return () => clearInterval(ownTimer);
}
