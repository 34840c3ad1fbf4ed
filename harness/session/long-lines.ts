import { runToEnd } from "../sandbox/process.ts";

/** At four bytes a character, under the shortest line that any system's terminal holds. */
const PIECE = /[^\n]{250}(?=[^\n])/gu;
const HAND_OVER = "\x04";

/**
 * For a program that reads whole lines, the terminal collects each line, and drops what does not fit.
 * Ctrl-D hands over what it has so far, and adds nothing to it.
 */
export async function fitToTerminal(text: string, bash: string, tty: string): Promise<string> {
  const pieced = text.replace(PIECE, `$&${HAND_OVER}`);
  if (pieced === text) return text;
  const argv = [bash, "-c", 'stty -a <"$0"', tty];
  const { output } = await runToEnd({ argv, cwd: "/", env: { PATH: process.env.PATH }, timeoutSec: 30 });
  return /(?<!-)\bicanon\b/.test(output) ? pieced : text;
}
