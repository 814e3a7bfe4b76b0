/** Builds a page's elements, in which a string is always text. */
export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

export const span = (className: string, ...children: Child[]): HTMLElement =>
  element('span', { className }, ...children);

/** `label` names it among all the page's buttons. */
export const button = (text: string, label: string, onclick: () => void, className = 'link'): HTMLElement =>
  element('button', { className, ariaLabel: label, title: label, onclick }, text);
