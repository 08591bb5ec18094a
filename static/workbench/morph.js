/** Change part of a page in place, so that focus, scrolling and selected text stay as they are. */

/**
 * @param {Element} element
 * @param {string} html its new content, from our own server. An id marks a child that may move.
 */
export function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  morphChildren(element, template.content);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function morphChildren(parent, model) {
  const unused = [...parent.childNodes];
  const children = [...model.childNodes].map((wanted) => {
    const place = unused.findIndex(
      (old) => old.nodeName === wanted.nodeName && old.id === wanted.id,
    );
    return place < 0 ? wanted : morphNode(unused.splice(place, 1)[0], wanted);
  });
  for (const old of unused) old.remove();
  children.forEach((child, place) => {
    const there = parent.childNodes[place] ?? null;
    if (child !== there) parent.insertBefore(child, there);
  });
}

function morphNode(node, model) {
  if (node.isEqualNode(model)) return node;
  if (!(node instanceof Element)) return Object.assign(node, { data: model.data });
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) node.setAttribute(name, value);
  morphChildren(node, model);
  return node;
}
