// Shows the newest objects in view. In the address, "max=1" shows only one, and "zone=left" only those of that zone.
const wishes = new URLSearchParams(location.search);
const most = Math.max(1, Number(wishes.get("max")) || 4);
const zone = wishes.get("zone");
const main = document.querySelector("main");
const inView = new Map();

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function figureOf(event) {
  const figure = element("figure");
  if (event.picture) figure.append(element("img", { src: event.picture, alt: "" }));
  const caption = element("figcaption", { textContent: event.title });
  if (event.text) caption.append(element("p", { textContent: event.text }));
  figure.append(caption);
  return figure;
}

function show() {
  const wanted = [...inView.values()].slice(-most);
  for (const figure of [...main.children]) if (!wanted.includes(figure)) figure.remove();
  for (const figure of wanted) if (!figure.isConnected) main.append(figure);
}

const sound = new Audio();

function take(event) {
  inView.delete(event.object);
  if (event.event === "appeared" && (zone === null || event.zone === zone)) {
    inView.set(event.object, figureOf(event));
    if (event.sound && !event.again && !wishes.has("mute")) {
      sound.src = event.sound;
      sound.play().catch(() => {}); // a browser, unlike OBS, plays nothing before the first click
    }
  }
  show();
}

// A browser has only six plain connections for each host, and event streams would use them up.
function connect() {
  const socket = new WebSocket(`ws://${location.host}/events`);
  socket.onmessage = ({ data }) => take(JSON.parse(data));
  socket.onclose = () => {
    inView.clear();
    show();
    setTimeout(connect, 1000); // it is then told what is in view
  };
}
connect();
