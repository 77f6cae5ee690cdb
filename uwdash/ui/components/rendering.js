// Follows each component's script. Streamlit's calls can arrive out of order while a script loads.
// It cleans up after an overtaken call at once, so a moment's wait keeps old data off the page.
export default function (component) {
  let cleanUp;
  const timer = setTimeout(() => {
    cleanUp = render(component);
    component.parentElement.host.toggleAttribute("rendered", true);
  });
  return () => {
    clearTimeout(timer);
    cleanUp?.();
  };
}
