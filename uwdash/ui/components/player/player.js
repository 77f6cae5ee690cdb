// A component is one script with no address of its own, so its modules come from the server.
// All calls wait on one promise: two imports can finish out of order, and old data would win.
let loaded;

function render({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  loaded ??= import(new URL(`${data.modules}main.js`, location.href));
  loaded.then(({ mount }) => root.isConnected && mount(root, data, (change) => setTriggerValue("flagged", change)));
  return () => loaded.then(({ unmount }) => unmount(root));
}
