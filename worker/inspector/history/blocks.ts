/** The blocks that a run keeps in memory: the open one, and as many before it as the budgets allow. */
import type { Secrets } from '../../../base/secrets';
import type { Sensitivity } from '../../../base/sensitivity';
import { budgets } from '../../protocol/budgets';
import type { Block, BlockStore } from '../../protocol/history/block';
import type { EventId } from '../../protocol/history/events';
import { maskCopy } from '../../protocol/history/masking';
import { RecordWriter } from '../../protocol/history/records';

/** What a text counts for, apart from its characters. */
const TEXT_CHARS = 32;

/** All of a block but its bytes. */
class Tables {
  readonly paths: string[] = [];
  readonly texts: string[] = [];
  readonly data: string[] = [];
  /** By position in `data`, for the values of variables whose names may hide them. */
  readonly sensitivities = new Map<number, Sensitivity>();
  chars = 0;
  statements = 0;
}

interface KeptBlock {
  block: Block;
  tables: Tables;
}

const NOTHING = { count: 0, bytes: 0, paths: 0, texts: 0, data: 0 };

export class Blocks implements BlockStore {
  readonly starts: EventId[] = [0];
  end: EventId = 0;
  /** Of the open block. */
  first: EventId = 0;
  readonly records = new RecordWriter();
  tables = new Tables();
  onPiece: ((piece: Block) => void) | undefined;
  private readonly closed: KeptBlock[] = [];
  private closedChars = 0;
  private closedStatements = 0;
  /** How much of the open block has gone to `onPiece`. */
  private given = NOTHING;

  constructor(private readonly secrets: Secrets) {}

  /** Gives its position in a table of the open block. */
  add(table: string[], text: string): number {
    this.tables.chars += TEXT_CHARS + text.length;
    return table.push(text) - 1;
  }

  read(index: number): Block {
    return (this.closed[index] ?? this.open).block;
  }

  /** Without the values that their variables' names hide. */
  all(): Block[] {
    return [...this.closed, this.open]
      .filter(({ block }) => block.count > 0)
      .map((each) => this.pieceOf(each, NOTHING));
  }

  flush(): void {
    const { open, given } = this;
    const { count, bytes, paths, texts, data } = open.block;
    if (!this.onPiece || count === given.count) return;
    this.given = { count, bytes: bytes.length, paths: paths.length, texts: texts.length, data: data.length };
    this.onPiece(this.pieceOf(open, given));
  }

  close(): void {
    this.flush();
    const { block, tables } = this.open;
    this.closed.push({ block: { ...block, bytes: new Uint8Array(block.bytes) }, tables });
    this.closedChars += tables.chars += block.bytes.length;
    this.closedStatements += tables.statements;
    this.starts.push((this.first = this.end));
    this.records.clear();
    this.tables = new Tables();
    this.given = NOTHING;
    this.dropOldest();
  }

  private dropOldest(): void {
    for (let oldest; this.closed.length > 1 && (oldest = this.closed[0]?.tables);) {
      const rest = this.closedStatements - oldest.statements;
      if (rest < budgets.historyStatements && this.closedChars <= budgets.historyChars) return;
      this.closedStatements = rest;
      this.closedChars -= oldest.chars;
      this.closed.shift();
      this.starts.shift();
    }
  }

  private get open(): KeptBlock {
    const { first, end, records, tables } = this;
    const { paths, texts, data } = tables;
    return { block: { first, count: end - first, bytes: records.written, paths, texts, data }, tables };
  }

  private pieceOf({ block, tables }: KeptBlock, from: typeof NOTHING): Block {
    const data = block.data.slice(from.data).map((json, at) => {
      const sensitivity = tables.sensitivities.get(from.data + at);
      return sensitivity ? maskCopy(json, sensitivity, this.secrets) : json;
    });
    return {
      first: block.first,
      count: block.count - from.count,
      bytes: new Uint8Array(block.bytes.subarray(from.bytes)),
      paths: block.paths.slice(from.paths),
      texts: block.texts.slice(from.texts),
      data,
    };
  }
}
