// A component is one script with no address of its own, so its modules come from the server.
export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".player");
  const loaded = import(new URL(`${data.modules}main.js`, location.href));
  loaded.then(({ mount }) => root.isConnected && mount(root, data));
  return () => loaded.then(({ unmount }) => unmount(root));
}
