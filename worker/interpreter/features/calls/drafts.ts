/** A prompt between its statement, which fixes its inputs, and its job, which has their values. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Attachment } from '../../../models/media';
import { attachmentsElement } from '../../../models/prompting';
import { drop, PyObject, type Value } from '../../../python';
import { contractFor } from '../../core/contracts';
import { substitute, textForm } from '../../core/text';
import { TEXT } from '../../core/validation';
import { refuseReserved } from '../../core/variables';
import { Capture, type Site } from '../../state';
import type { Gap } from './answer-formats';

const SIZE_UNITS: Record<string, number> = { KB: 2 ** 10, MB: 2 ** 20 };

/** What one reference attaches: media, a document, or a document that names media. */
interface Content {
  media: Attachment[];
  document?: Attachment;
}

/** Fixed text, a substitution, or a reference with its id. A capture stands for what is not known yet. */
type Part = string | { inserted: string | Capture } | { id: string; attached: Content | Capture };

export interface Draft {
  parts: Part[];
  gaps: Gap[];
  /** Held until the draft has been rendered, which puts their values in their place. */
  inputs: Capture[];
  /** What the first of the parts were made from. */
  segments?: tree.Segment[];
}

export interface Rendering {
  prompt: string;
  /** The attachments that go as parts of their own. */
  media: Attachment[];
  /** Those that are media values of the program, which an answer may name. */
  nameable: Attachment[];
  substitutions: [start: number, end: number][];
}

export async function draft(site: Site, text: tree.Text): Promise<Draft> {
  const { parts, gaps, inputs }: Draft = { parts: [], gaps: [], inputs: [] };
  const results = new Map<string, number>();
  for (const segment of text.segments) {
    if (segment.kind === 'literal') parts.push(segment.text);
    else if (segment.kind === 'target') {
      gaps.push(await gapOf(site, segment));
      parts.push(`[${segment.name}]`);
    } else parts.push(await substituted(site, segment, idOf(segment, results), inputs));
  }
  return { parts, gaps, inputs, segments: text.segments };
}

/**
 * Substitutes again whatever mentions one of the names. The rest stays: the program may have gone on since the
 * statement, and a procedure in the text may have made calls of its own.
 */
export async function redraft(site: Site, drafted: Draft, names: ReadonlySet<string>): Promise<void> {
  const { parts, inputs, segments = [] } = drafted;
  const results = new Map<string, number>();
  for (const [at, segment] of segments.entries()) {
    if (segment.kind === 'literal' || segment.kind === 'target') continue;
    const id = idOf(segment, results);
    if (mentions(segment, names)) parts[at] = await substituted(site, segment, id, inputs);
  }
}

function mentions(node: tree.Segment | tree.Expression, names: ReadonlySet<string>): boolean {
  if (node.kind === 'name') return names.has(node.name);
  if (node.kind === 'python') return node.source.split(/\P{ID_Continue}+/u).some((word) => names.has(word));
  if (node.kind === 'reference') return mentions(node.value, names);
  const inner = node.kind === 'call' ? node.arguments : node.kind === 'text' ? node.segments : [];
  return inner.some((each) => mentions(each, names));
}

/** Only a reference has one. `results` counts those so far to each procedure's result. */
function idOf(segment: tree.Segment, results: Map<string, number>): string | undefined {
  if (segment.kind !== 'reference') return undefined;
  const { kind, name } = segment.value;
  if (kind !== 'call') return name;
  results.set(name, (results.get(name) ?? 0) + 1);
  return `${name}_result_${results.get(name)}`;
}

async function substituted(
  site: Site,
  segment: Exclude<tree.Segment, tree.Literal>,
  id: string | undefined,
  inputs: Capture[],
): Promise<Part> {
  const found = await substitute(site, segment);
  const value = found instanceof Capture && found.state === 'filled' ? found.value : found;
  if (value instanceof Capture) inputs.push(value);
  try {
    return await partFor(site, id, value);
  } finally {
    if (!(value instanceof Capture)) drop(found);
  }
}

async function partFor(site: Site, id: string | undefined, value: Value | Capture): Promise<Part> {
  if (id === undefined) return { inserted: value instanceof Capture ? value : await textForm(site, value) };
  const attached = value instanceof Capture ? value : await contentOf(site, value, id);
  if (!(attached instanceof Capture)) for (const each of attached.media) requireWithinLimit(site, each);
  return { id, attached };
}

export async function gapOf(site: Site, { name, type }: tree.Target): Promise<Gap> {
  refuseReserved(name);
  return [name, type ? await contractFor(site, type) : TEXT];
}

/** The user message: the attachments, `label`, then the text. */
export async function renderDraft(site: Site, { parts, inputs }: Draft, label: string): Promise<Rendering> {
  const attachments: Attachment[] = [];
  const spans: Rendering['substitutions'] = [];
  let text = '';
  for (const part of parts) {
    if (typeof part === 'string') text += part;
    else if ('inserted' in part) {
      part.inserted = await textForm(site, part.inserted);
      spans.push([text.length, (text += part.inserted).length]);
    } else {
      const { id, attached } = part;
      part.attached =
        attached instanceof Capture ? await contentOf(site, await attached.read(site.lane), id) : attached;
      text += attach(attachments, part.attached);
    }
  }
  inputs.splice(0).forEach(drop);
  // Media comes first, so that no document's text can pass for its element.
  const media = attachments.filter(({ native }) => native);
  const opening = attachmentsElement([...media, ...attachments.filter(({ native }) => !native)]) + label;
  const substitutions = spans.map(([start, end]): [number, number] => [start + opening.length, end + opening.length]);
  return { prompt: opening + text, media, nameable: attachments.filter(({ key }) => key), substitutions };
}

/** Adds each content once, under its first id, and gives the ids that stand in the text. */
function attach(attachments: Attachment[], { media, document }: Content): string {
  const add = (added: Attachment): string => {
    const same = attachments.find(({ type, content }) => type === added.type && content === added.content);
    if (same) return same.id;
    let { id } = added;
    for (let count = 2; attachments.some((each) => each.id === id); count++) id = `${added.id}_${count}`;
    attachments.push({ ...added, id });
    return id;
  };
  const ids = media.map(add);
  if (!document) return ids.join(', ');
  let [done, rest] = ['', document.content];
  for (const [at, { kind, id }] of media.entries()) {
    const placeholder = `"<${kind} ${id}>"`;
    const start = rest.indexOf(placeholder);
    done += `${rest.slice(0, start)}"<${kind} ${ids[at]}>"`;
    rest = rest.slice(start + placeholder.length);
  }
  return add({ ...document, content: done + rest });
}

async function contentOf(site: Site, value: Value, id: string): Promise<Content> {
  if (value === null) throw new KediError('TypeError', 'a reference cannot attach None');
  if (!(value instanceof PyObject) || value.type === 'str') {
    return { media: [], document: { id, kind: 'document', type: 'text/plain', content: await textForm(site, value) } };
  }
  const { json, media } = await site.lane.python('attachmentsOf', value, id);
  return { media, document: json ? { id, kind: 'document', type: 'application/json', content: json } : undefined };
}

function requireWithinLimit({ scope }: Site, { id, native, content }: Attachment): void {
  const setting = scope.configuration.settings.media_limit ?? null;
  if (setting === null) return;
  const written = typeof setting === 'object' ? '' : String(setting);
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(KB|MB|B)?$/.exec(written.toUpperCase()) ?? [];
  if (!amount) throw new KediError('ValueError', 'the setting media_limit must be a size, such as 5MB or 512KB');
  const size = native ? (native.size ?? 0) : Buffer.byteLength(content);
  if (size > Number(amount) * (SIZE_UNITS[unit] ?? 1)) {
    throw new KediError('ValueError', `the attachment ${id} is ${size} bytes, over the media_limit of ${written}`);
  }
}
