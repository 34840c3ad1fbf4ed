import t from "tap";
import { BASH, productOf, stateIn } from "./fixture.ts";

/** Lines of shell, by what is to be said of bin/target after them. `$B` is the folder bin. */
const WAYS = {
  "did not run": [
    'true # "$B/target" is not run',
    'echo "$B/target install --flag"',
    'echo "run sh $B/target" >message',
    "cat <<E\nmake sure that FILE exists; sh $B/target\nE",
    'usage() { echo "usage: sh bin/target" >&2; }; usage',
    'command -v "$B/target"; type "$B/target"; test -x "$B/target"',
    'bash -n "$B/target"; sh -n "$B/target"',
    'false && "$B/target"',
    "eval 'false && \"$B/target\"'; sh -c 'false && \"$B/target\"'",
    'grep -c sudo "$B/target"',
    '. "$VERIFY_LIB"; run grep -c sh "$B/target"; run contains "$B/target" docker',
    'command -v docker; which sh; cat "$B/target"',
    '"$B/other" completion zsh; cat "$B/target"',
    'env -i cat "$B/target"',
    'env -i "$B/other"; sh "$B/other"; . "$B/other"',
    'unset BASH_ENV; "$B/other"',
    'for s in bash sh; do timeout 60 "$s" "$B/other"; done; cat "$B/target"',
    'find "$B" -name other -exec sh {} \\;',
    '(exec -a "$B/target" bash "$B/other"); bash -c true "$B/target"',
    'sed s/here/gone/ "$B/target" >target; bash target',
    "echo true >target; bash target; rm target",
    'echo true >c; bash c; cp "$B/target" c',
    'echo true >c; bash c; ln -sf "$B/target" c',
    'ln -s "$B/other" c; ./c; ln -sf "$B/target" c',
    "PATH=$B:$PATH; echo true >target; bash target",
  ],
  ran: [
    '(exec -a other "$B/target")',
    'echo x | xargs "$B/target"',
    'find "$B" -name target -exec {} \\;',
    'env A=1 timeout 60 nohup "$B/target" | cat',
    'f() { "$@"; }; a=("$B/target" x); f "${a[@]}" & wait',
    'n=tar; "$B/${n}get" "$(seq 5000)"',
    'cd "$B"; bash -e target',
    "PATH=$B:$PATH target",
    "PATH=$B:$PATH bash target",
    'sh -c \'"$0"\' "$B/target"',
    'bash -c "$(cat "$B/target")"',
    'mkdir d; cd d; rmdir ../d; "$B/target"',
    'ln -s "$B/target" "a b"; "./a b"; rm "a b"',
    'ln -s "$B/target" c; ./c; ln -sf "$B/other" c',
    'ln -s "$B" d; d/target; rm d',
    'd=$(mktemp -d); cp "$B/target" "$d/x y"; "$d/x y"; rm -r "$d"',
    'echo true >c; bash c; cp -p "$B/target" c; bash c; echo true >c',
  ],
  sourced: [
    'cd "$B"; . target',
    'n=$(echo target); builtin source "$B/$n"',
    'f() { "$@"; }; f . "$B/target"',
    '. "$VERIFY_LIB"; run . "$B/target"; echo "$output" >&2',
    's=source; $s "$B/target"',
    'bash <<E\n. "$B/target"\nE',
    'code=". \'$B/target\'"; eval "$code"',
    'ln -s "$B/target" c; . ./c',
  ],
  "other shell": [
    's=$(command -v sh || true); timeout 60 "$s" "$B/target"',
    '"${NO_SUCH:-sh}" -o errexit "$B/target"',
    'declare -A m=([a]="$B/target"); sh "${m[a]}"',
    "find \"$B\" -name 'tar*' -exec sh {} \\;",
    "printf '%s\\0' \"$B/target\" | xargs -0 sh",
    'cat "$B/target" | bash',
    'cat "$B/target" >c; sh c',
    'cp -R "$B" d; sh d/target',
  ],
  "hook dropped": [
    'env -u BASH_ENV "$B/target"',
    'clean="env -i"; $clean "$B/target"',
    'env -i bash <<E\n"$B/target"\nE',
    'bash -o posix "$B/target"',
    'bash -o pipefail -p "$B/target"',
    'set -o posix; export SHELLOPTS; "$B/target"',
    'declare +x BASH_ENV; "$B/target"',
    'name=BASH_ENV; unset $name; "$B/target"',
    'unset "${!BASH_E@}"; "$B/target"',
  ],
};

const CLAIM = 'echo; echo "ok - it works [rows: target]"';

for (const [state, lines] of Object.entries(WAYS)) {
  t.test(state, async (t) => {
    const checks = {};
    // What it prints is not in its text, so this tells a start from a reading.
    const files = { "bin/target": `${BASH}echo "target was" here >&2\n`, "bin/other": `${BASH}true\n` };
    for (const [index, line] of lines.entries()) {
      checks[`check-${index}.sh`] = `export B=$VERIFY_ROOT/bin\n(\n${line}\n)\n${CLAIM}`;
      checks[`product-${index}.sh`] = `"$VERIFY_ROOT/tools/way-${index}"\n${CLAIM}`;
      files[`tools/way-${index}`] = `${BASH}export B=$(cd "$(dirname "$0")/../bin" && pwd)\n${line}\n`;
    }
    const { features } = (await productOf(t, checks, files).verify("run")).result();
    t.equal(features.length, lines.length * 2);
    for (const feature of features) {
      const [place, index] = feature.name.split("-");
      const didRun = JSON.stringify(feature.output).includes("target was here");
      const what = `in the ${place}: ${lines[index]}`;
      t.same([stateIn(feature, "target"), didRun], [state, state !== "did not run"], what);
      if (didRun) t.ok(feature.ran?.includes("bin/target") ?? true, `it is an input, ${what}`);
    }
  });
}
