/** A call's images and audio. They come as bytes in the call, so the page loads nothing. */
import type { CallMedia } from '../../worker/protocol/media';
import { type Child, element } from '../elements';

/** A trace may come from anyone, so the page takes no other type, such as SVG. */
const SHOWN_TYPES = /^(image\/(png|jpeg|gif|webp)|audio\/[a-z\d]+)$/;

export function gallery(media: CallMedia[] = [], role: CallMedia['role']): Child {
  const figures = media.filter((each) => each.role === role).map(figureOf);
  return figures.length > 0 && element('div', { className: 'gallery' }, ...figures);
}

function figureOf({ name, type, size, base64, missing }: CallMedia): HTMLElement {
  const amount = size !== undefined && (size < 1024 ? `${size} B` : `${Math.floor(size / 1024)} KB`);
  const facts = [name, type, amount, missing && `not shown: ${missing}`];
  const caption = element('figcaption', { className: 'facts' }, facts.filter(Boolean).join(' · '));
  if (base64 === undefined || !SHOWN_TYPES.test(type)) return element('figure', {}, caption);
  const shown = type.startsWith('image/')
    ? zoomable(name)
    : element('audio', { controls: true, ariaLabel: `Play ${name}` });
  shown.onerror = () => {
    shown.remove();
    caption.append(' · not shown: it cannot be decoded here');
  };
  shown.src = `data:${type};base64,${base64}`;
  return element('figure', {}, shown, caption);
}

function zoomable(alt: string): HTMLImageElement {
  const image = element('img', { alt, tabIndex: 0, title: 'Click or press Enter to enlarge' });
  image.onclick = () => image.classList.toggle('enlarged');
  image.onkeydown = ({ key }) => void (key === 'Enter' && image.click());
  return image;
}
