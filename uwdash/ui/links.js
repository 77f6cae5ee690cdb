const LOCAL_HOST = /^(localhost|127\.[\d.]+|\[::1\])$/;
const FOLLOWING = "uwdash-following";
const addressAtLoad = sessionStorage.getItem(FOLLOWING);
let firstRun = true;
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

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const [button, note, message, field] = ["button", ".note", "p", "input"].map((selector) =>
    parentElement.querySelector(selector),
  );
  const path = location.pathname;

  // Reloading one's own tab should show new runs, although its address pins the old ones.
  if (firstRun && data.pinned && addressAtLoad === data.values.pin) {
    if (performance.getEntriesByType("navigation")[0]?.type === "reload") setTriggerValue("reloaded", true);
  }
  firstRun = false;
  sessionStorage.setItem(FOLLOWING, data.pinned ? "" : (data.values.pin ?? ""));

  function updateAddress() {
    const url = withValues(location.origin + path, { ...data.values, ...browserValues() });
    if (location.pathname === path && url.href !== location.href) history.replaceState(history.state, "", url);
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

  let sent;
  document.onpointerdown = ({ target }) => {
    const values = browserValues();
    if (!target.closest?.(".st-key-saved-views") || JSON.stringify(values) === (sent ?? "{}")) return;
    sent = JSON.stringify(values);
    setStateValue("browser", values);
  };
  return () => clearInterval(ownTimer);
}
