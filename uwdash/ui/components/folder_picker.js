// One file: a line that lists paths and sizes, then the bytes. The browser reads them as it sends.
function packed(files, { suffix, wanted }) {
  const root = files[0].webkitRelativePath.split("/")[0];
  const inside = (file) => file.webkitRelativePath.slice(root.length + 1);
  const kept = files.filter(
    (file) => !/(^|\/)\./.test(inside(file)) && wanted.some((end) => file.name.toLowerCase().endsWith(end)),
  );
  const listing = JSON.stringify(kept.map((file) => [inside(file), file.size]));
  return new File([listing, "\n", ...kept], root + suffix);
}

function render({ data, parentElement }) {
  const input = parentElement.querySelector("input");
  input.onchange = () => {
    const box = globalThis.uwdashUploads.get(data.box);
    if (input.files.length) box.add([packed([...input.files], data)]);
    input.value = "";
  };
}
