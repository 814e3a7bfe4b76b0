/** An answer that holds media: the model names one of the prompt's attachments, or it draws or speaks. */
import { at } from '../../../../base/json';
import { PROBLEMS_SLOT } from '../../../../base/prompt-words';
import type { Attachment } from '../../../models/media';
import { cannotMake, makerOf, type MediaOutput } from '../../../models/media-output';
import type { AnswerFormat, CallPlan } from '../../../models/plan';
import { ModelError } from '../../../models/request';
import type { Configuration } from '../../state';
import type { Toolbox } from '../agents/toolbox';
import { WRAPPER } from './answer-formats';

/** `kedi.media` gives this title to the schema of each of its types. */
const TITLE = /"title":"MediaName:(\w+)"/g;

export interface MediaAnswer {
  format: AnswerFormat;
  /** Closes the system message. */
  rules?: string;
  /** Present where the model is to make the media. */
  output?: MediaOutput;
  /** The model is offered none, not even those for artifacts. */
  takesNoTools?: boolean;
}

/** Undefined for an answer that holds none. `isRaw` is for `<<`, the only statement that has media made. */
export function mediaAnswer(
  format: AnswerFormat,
  isRaw: boolean,
  attached: Attachment[],
  model: string,
): MediaAnswer | undefined {
  const kinds = [...JSON.stringify(format.schema ?? {}).matchAll(TITLE)].map(([, kind]) => kind);
  if (kinds.length === 0) return undefined;
  const nameable = attached.filter(({ kind }) => kinds.includes(kind) || kinds.includes('media'));
  const names = nameable.map(({ id }) => id).join(', ');
  const judge: AnswerFormat['judge'] = (text) => format.judge(text, nameable);
  const naming = {
    format: { ...format, judge },
    rules: `Where the answer holds media, write only the id of an attachment: ${names || 'there is none'}.`,
  };
  const title = isRaw && at(format.schema, 'properties', WRAPPER, 'title');
  const output = (['image', 'audio'] as const).find((kind) => title === `MediaName:${kind}`);
  if (!output) return naming;

  const maker = makerOf(model);
  const isSpeech = output === 'audio' && attached.length === 0;
  if (maker?.output !== output || (output === 'audio' && !isSpeech)) {
    if (nameable.length > 0) return naming;
    if (output === 'image' || isSpeech) throw new ModelError(cannotMake(model, output));
    throw new ModelError('a prompt that attaches media is not spoken, and this one has no audio for the model to name');
  }
  const asName = (name: string): string => JSON.stringify({ [WRAPPER]: name });
  const judgeMade: AnswerFormat['judge'] = (text, [made] = []) => {
    if (made) return format.judge(asName(made.id), [made]);
    return nameable.length > 0 ? judge(asName(text.trim())) : { problems: [`The answer holds no ${output}`] };
  };
  const mayName = maker.usesTool && nameable.length > 0;
  return {
    format: { judge: judgeMade, repair: `${PROBLEMS_SLOT}\nAnswer with the ${output} itself.` },
    rules: mayName ? `Either generate an image, or answer with only the id of an attached one: ${names}.` : undefined,
    output,
    takesNoTools: !maker.usesTool,
  };
}

/** What differs in the plan of a call whose model makes media. Speech is one request, outside the conversation. */
export function planToMake(
  plan: CallPlan,
  output: MediaOutput,
  { instructions, settings }: Configuration,
  { tools, subagents }: Toolbox,
): CallPlan {
  const [model = ''] = plan.models;
  if (output === 'audio') {
    const voice = settings.voice ?? undefined;
    return {
      ...plan,
      models: [model],
      // A TTS model reads its prompt aloud, and refuses instructions.
      system: (!/-tts\b/.test(model) && instructions) || undefined,
      settings: { ...plan.settings, output_media: output, ...(voice !== undefined && { voice }) },
      history: [],
      processHistory: undefined,
    };
  }
  if (tools.length + subagents.length > 0 && !makerOf(model)?.usesTool)
    throw new ModelError(`the image model '${model}' takes no tools; draw where none is in scope`);
  const models = plan.models.filter((each) => makerOf(each)?.output === output);
  return { ...plan, models, settings: { ...plan.settings, output_media: output } };
}
