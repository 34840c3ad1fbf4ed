import { feature } from "verify-ledger";

export default feature(
  { needs: ["bin/fm-supervision-instructions.sh"], proves: ["fm-supervision-instructions"] },
  async (check) => {
    const { bin, claim, path, root, using, write } = check;
    const instructions = (harness: string, ...args: string[]) =>
      bin("fm-supervision-instructions.sh", "--harness", harness, ...args);

    await claim("the instructions are those of the agent program in use, and of no other")
      .succeeded(using({ env: { CLAUDECODE: "1" } }).bin("fm-supervision-instructions.sh"), "primary harness: claude")
      .contains("fm-claude-stop-autoarm.sh")
      .lacks("fm-watch-checkpoint.sh")
      .succeeded(instructions("codex"), "primary harness: codex")
      .contains("fm-watch-checkpoint.sh")
      .lacks("fm-claude-stop-autoarm.sh");

    await claim("paths in them are filled in for this checkout")
      .succeeded(instructions("pi"), `${root}/.pi/extensions/fm-primary-pi-watch.ts`)
      .lacks("__FM_");

    await claim("an unknown program gets the general instructions, and an unknown option is refused")
      .succeeded(instructions("../../README"), "primary harness: unknown")
      .refused(instructions("codex", "--loud"), { status: 2, says: "unknown argument: --loud" });

    await claim("the repair line is one line, and puts waiting notifications first").succeeded(
      instructions("codex", "--repair-line", "--queue-pending", "1"),
      /^After draining .*fm-watch-checkpoint\.sh.*\n$/,
    );

    await claim("a session without the lock, or with the captain away, is not told to start a watcher")
      .succeeded(instructions("codex", "--repair-line", "--read-only", "1"), "read-only session")
      .lacks("checkpoint")
      .succeeded(instructions("codex", "--repair-line", "--afk", "1"), "Away mode owns")
      .lacks("checkpoint");

    write("config/x-mode.env", "export FM_CHECK_INTERVAL=30\n");
    await claim("a home that answers public mentions is told to load its own settings first").succeeded(
      instructions("grok", "--repair-line"),
      `source '${path("config/x-mode.env")}' first`,
    );
  },
);
