// A component is one script with no address of its own, so its modules come from the server.
// All calls wait on one promise: two imports can finish out of order, and old data would win.
let loaded;
const newest = new WeakMap();

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  loaded ??= import(new URL(`${data.modules}main.js`, location.href));
  loaded.then(({ mount }) => root.isConnected && mount(root, data, (change) => setTriggerValue("flagged", change)));
  // A call that was overtaken is cleaned up late, and must not close its successor's player.
  const cleanUp = () => loaded.then(({ unmount }) => newest.get(root) === cleanUp && unmount(root));
  newest.set(root, cleanUp);
  return cleanUp;
}
