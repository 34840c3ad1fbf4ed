import { Header, Parser, Pax, type ReadEntry } from "tar";

export interface Hiding {
  hide(text: string, mask?: (length: number) => string): string;
  onDrop(member: string): void;
}

const BLOCK = 512;

/** Packs an archive anew, with each member's name and content redacted. */
export async function redactTar(
  archive: Buffer,
  { hide, onDrop }: Hiding,
  redactMember: (content: Buffer) => Promise<Buffer>,
): Promise<Buffer> {
  const blocks: Buffer[] = [];
  for (const { entry, chunks } of await membersOf(archive, onDrop)) {
    const path = hide(entry.path);
    const content = await redactMember(Buffer.concat(chunks)).catch(() => void onDrop(path));
    if (!content) continue;
    const { type, mode, mtime } = entry;
    const names = { path, linkpath: entry.linkpath && hide(entry.linkpath) };
    const header = new Header({ ...names, type, mode, mtime, size: content.length, uid: 0, gid: 0 });
    const block = Buffer.alloc(BLOCK);
    const needsPax = header.encode(block);
    if (needsPax) blocks.push(new Pax(names).encode());
    blocks.push(block, content, Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK));
  }
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]);
}

interface Member {
  entry: ReadEntry;
  chunks: Buffer[];
}

function membersOf(archive: Buffer, onDrop: Hiding["onDrop"]): Promise<Member[]> {
  return new Promise((resolve, reject) => {
    const members: Member[] = [];
    const onReadEntry = (entry: ReadEntry): void => {
      const chunks: Buffer[] = [];
      members.push({ entry, chunks });
      entry.on("data", (chunk) => chunks.push(chunk));
    };
    new Parser({ strict: true, onReadEntry })
      .on("ignoredEntry", (entry: ReadEntry) => onDrop(entry.path))
      .on("error", () => reject(new Error("it is a damaged archive")))
      .on("end", () => resolve(members))
      .end(archive);
  });
}
