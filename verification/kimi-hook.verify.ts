import { join } from "node:path";
import { feature } from "verify-ledger";

const SETTINGS = `# café: keep this comment\nmodel  =  'k2'\n\n[[hooks]]\nevent = "Stop"\ncommand = "say done"`;

export default feature(
  { needs: ["python3", "jq", "bin/fm-kimi-turnend-hook.sh"], proves: ["fm-kimi-turnend-hook"] },
  async (check) => {
    const { bin, claim, path, read, run, skip, userHome, using, write } = check;
    if ((await run("python3", "-c", "import tomllib")).status !== 0) skip("needs python3 with tomllib (3.11 or later)");
    const hook = (verb: string) => bin("fm-kimi-turnend-hook.sh", verb);
    const kimi = (name: string) => join(userHome, ".kimi-code", name);
    const config = kimi("config.toml");

    await claim("nothing is installed where Kimi has never been set up")
      .refused(hook("install"), "config directory is missing")
      .file(kimi(""))
      .absent();

    write(config, "model = [unclosed\n");
    await claim("settings that do not parse are refused, and left as they are")
      .refused(hook("install"), "malformed TOML")
      .file(config)
      .equals("model = [unclosed\n");

    write(config, SETTINGS);
    const installed = await claim("installing adds one hook after the captain's own settings")
      .succeeded(hook("install"))
      .file(config)
      .contains(`${SETTINGS}\n# BEGIN FIRSTMATE`, "fm-turn-end.sh")
      .file(kimi("fm-turn-end.sh"))
      .exists();
    if (!installed) return;

    const once = read(config);
    await claim("installing again changes nothing").succeeded(hook("install")).file(config).equals(once);

    // A spawn of a Kimi worker leaves a token in the worktree, and the same token in the hook's registry.
    const turnEnded = path("state/greet.turn-ended");
    write(kimi("fm-turn-end.d/fm.0123456789ab"), `${turnEnded}\n`);
    write("worker/.fm-kimi-turnend", "token=fm.0123456789ab\n");
    write("stranger/.fm-kimi-turnend", "token=fm.ba9876543210\n");
    const stopIn = (dir: string) =>
      using({ input: JSON.stringify({ hook_event_name: "Stop", cwd: path(dir) }) }).run("bash", kimi("fm-turn-end.sh"));
    await claim("the hook does nothing in a folder whose token is not registered")
      .succeeded(stopIn("stranger"))
      .file(turnEnded)
      .absent();
    await claim("the hook marks the end of a registered worker's turn, silently")
      .succeeded(stopIn("worker"))
      .equals("")
      .file(turnEnded)
      .exists();

    await claim("removing gives the settings back byte for byte, and takes the hook's files away")
      .succeeded(hook("remove"))
      .file(config)
      .equals(SETTINGS)
      .file(kimi("fm-turn-end.sh"))
      .absent()
      .file(kimi("fm-turn-end.d"))
      .absent();
  },
);
