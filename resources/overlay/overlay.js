// Shows the newest objects in view. The address "/?max=1" shows only one.
const most = Math.max(1, Number(new URLSearchParams(location.search).get("max")) || 4);
const main = document.querySelector("main");
const inView = new Map();

function figureOf(event) {
  const figure = document.createElement("figure");
  if (event.picture) figure.append(Object.assign(new Image(), { src: event.picture, alt: "" }));
  figure.append(Object.assign(document.createElement("figcaption"), { textContent: event.label }));
  return figure;
}

function show() {
  const wanted = [...inView.values()].slice(-most);
  for (const figure of [...main.children]) if (!wanted.includes(figure)) figure.remove();
  for (const figure of wanted) if (!figure.isConnected) main.append(figure);
}

const events = new EventSource("/events");
events.onmessage = ({ data }) => {
  const event = JSON.parse(data);
  inView.delete(event.object);
  if (event.event === "appeared") inView.set(event.object, figureOf(event));
  show();
};
// The browser connects again by itself, and is then told what is in view.
events.onerror = () => {
  inView.clear();
  show();
};
