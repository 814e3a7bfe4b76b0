/** The request `kediContent`: one value whole, as a text or as an image. */
import type { Masked } from '../../base/masked';

/** The value is an `expression` in a frame, or the variable `name` among those of a `variablesReference`. */
export interface ContentArguments {
  as: 'text' | 'image';
  expression?: string;
  frameId?: number;
  variablesReference?: number;
  name?: string;
}

export interface Picture {
  mimeType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  /** In base64. Its bytes hold no secret. */
  data: string;
}

/** A string gives its own characters, and a container gives JSON. */
export type ContentBody = { text: Masked } | Picture;
