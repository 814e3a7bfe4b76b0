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

export const contentBudgets = {
  imageBytes: 32 * 1024 * 1024,
  /** In one container that is written as JSON, at any depth. */
  jsonValues: 100_000,
} as const;
