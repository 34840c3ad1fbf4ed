import { feature } from "verify-ledger";
import { awaitReply, farMate } from "./support/far-mate.ts";
import { scriptedHost } from "./support/scripted-host.ts";
import { REGISTRY } from "./support/secondmate.ts";

export default feature(
  { needs: ["git", "bin/fm-teardown.sh", "bin/fm-on.sh", "bin/fm-procevent-remote-reply.sh"] },
  async (check) => {
    const host = await scriptedHost(check);
    const [far, farther] = [farMate(check, "far"), farMate(check, "farther")];
    check.write(REGISTRY, far.route + farther.route);
    awaitReply(check, "f", farther.id, "resolved");
    const retired = await host.bin("fm-teardown.sh", far.id);
    if (host.takeRequests().length === 0) throw new Error(`the host was not asked: ${retired.output}`);

    await check
      .claim("a remote mate is retired although another mate has answered a request [known]", [
        "feature-teardown-remote-beside-others",
      ])
      .succeeded(retired, "teardown far complete")
      .file(REGISTRY)
      .equals(farther.route);
  },
);
