// The mock's methods. Each tab has one pane, which is a session on a private tmux and closes when its program ends.
const { execFileSync, spawnSync } = require("node:child_process");
const { dirname, join } = require("node:path");

const BUILD = { version: "0.8.2", protocol: 20 };
const ROWS = 50;
const WHEEL_UP = "\x1b[<64;1;1M";

function openPanes(socket) {
  const server = ["-u", "-S", join(dirname(socket), "tmux"), "-f", "/dev/null"];
  const tmux = (args, options) => execFileSync("tmux", [...server, ...args], { encoding: "utf8", ...options });
  const workspaces = [];
  let made = 0;
  let panes = [];
  tmux(["start-server", ";", "set-option", "-g", "exit-empty", "off"]);

  const live = () => {
    const names = tmux(["list-sessions", "-F", "#S"]).split("\n");
    panes = panes.filter(({ name }) => names.includes(name));
    return panes;
  };
  const find = (kind, id) => {
    const found = live().find((pane) => pane[`${kind}_id`] === id);
    if (!found) throw { code: `${kind}_not_found`, message: `${kind} ${id} not found` };
    return found;
  };
  const start = (workspace_id, { cwd, label = "1", command = [process.env.SHELL] }) => {
    const number = ++made;
    const ids = { workspace_id, tab_id: `${workspace_id}:t${number}`, pane_id: `${workspace_id}:p${number}` };
    const told = { env: 1, socket_path: socket, ...ids };
    const settings = Object.entries(told).map(([key, value]) => `HERDR_${key.toUpperCase()}=${value}`);
    const argv = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "TERM=xterm-256color", ...settings, ...command];
    const size = ["-x", "160", "-y", String(ROWS)];
    const pid = tmux(["new-session", "-d", "-P", "-F", "#{pane_pid}", "-s", `n${number}`, ...size, ...argv], { cwd });
    panes.push({ ...ids, number, label, name: `n${number}`, target: `=n${number}:`, pid: Number(pid) });
    return panes.at(-1);
  };
  const close = ({ target }) => tmux(["kill-session", "-t", target]);
  const type = ({ target }, input, ...flags) =>
    input && tmux(["load-buffer", "-", ";", "paste-buffer", ...flags, "-r", "-d", "-t", target], { input });

  const common = ({ workspace_id }) => ({ workspace_id, focused: false, agent_status: "unknown" });
  const tabInfo = (p) => ({ ...common(p), tab_id: p.tab_id, number: p.number, label: p.label, pane_count: 1 });
  const paneInfo = (p) => ({ ...common(p), tab_id: p.tab_id, pane_id: p.pane_id, terminal_id: p.name, revision: 0 });
  const workspaceInfos = () =>
    workspaces.flatMap((workspace) => {
      const own = panes.filter(({ workspace_id }) => workspace_id === workspace.workspace_id);
      const counts = { pane_count: own.length, tab_count: own.length };
      return own.length > 0 ? { ...common(workspace), ...workspace, ...counts, active_tab_id: own[0].tab_id } : [];
    });
  const created = (pane) => ({ tab: tabInfo(pane), root_pane: paneInfo(pane) });

  const methods = {
    ping: () => ({ type: "pong", ...BUILD }),
    "session.snapshot"() {
      const lists = { tabs: live().map(tabInfo), panes: panes.map(paneInfo), workspaces: workspaceInfos() };
      return { type: "session_snapshot", snapshot: { ...BUILD, ...lists, layouts: [], agents: [] } };
    },
    "workspace.list": () => live() && { type: "workspace_list", workspaces: workspaceInfos() },
    "workspace.create"({ cwd, label = "" }) {
      const number = workspaces.length + 1;
      workspaces.push({ workspace_id: `w${number}`, number, label });
      const pane = start(`w${number}`, { cwd });
      return { type: "workspace_created", workspace: workspaceInfos().at(-1), ...created(pane) };
    },
    "layout.apply"({ tab_id, tab_label, root }) {
      const old = find("tab", tab_id);
      const pane = start(old.workspace_id, { ...root, label: tab_label });
      close(old);
      const layout = { workspace_id: pane.workspace_id, tab_id: pane.tab_id, focused_pane_id: pane.pane_id };
      return { type: "layout_apply", layout: { ...layout, zoomed: false, root: { ...root, pane_id: pane.pane_id } } };
    },
    "tab.list"({ workspace_id }) {
      const listed = live().filter((pane) => !workspace_id || pane.workspace_id === workspace_id);
      return { type: "tab_list", tabs: listed.map(tabInfo) };
    },
    "tab.get": ({ tab_id }) => ({ type: "tab_info", tab: tabInfo(find("tab", tab_id)) }),
    "tab.create": ({ workspace_id, cwd, label }) => ({
      type: "tab_created",
      ...created(start(find("workspace", workspace_id).workspace_id, { cwd, label })),
    }),
    "pane.get": ({ pane_id }) => ({ type: "pane_info", pane: paneInfo(find("pane", pane_id)) }),
    "pane.process_info": ({ pane_id }) => ({
      type: "pane_process_info",
      process_info: { pane_id, shell_pid: find("pane", pane_id).pid },
    }),
    "pane.read"({ pane_id, source, format = "text", lines = 80 }) {
      const pane = find("pane", pane_id);
      const { target, workspace_id, tab_id } = pane;
      // Herdr scrolls a full-screen agent to get at more plain text than its screen holds.
      const wantsHistory = format === "text" && source.startsWith("recent") && lines > ROWS;
      if (wantsHistory && tmux(["display", "-p", "-t", target, "#{alternate_on}"]) === "1\n") type(pane, WHEEL_UP);
      const flags = [...(source === "recent_unwrapped" ? ["-J"] : []), ...(format === "ansi" ? ["-e"] : [])];
      const shown = tmux(["capture-pane", "-p", ...flags, "-S", String(ROWS - lines), "-t", target]);
      const text = shown.trimEnd().replace(/ *\n/g, format === "ansi" ? "\r\n" : "\n");
      const read = { pane_id, workspace_id, tab_id, source, format, text, revision: 0, truncated: false };
      return { type: "pane_read", read };
    },
    "pane.send_text"({ pane_id, text }) {
      type(find("pane", pane_id), text);
      return { type: "ok" };
    },
    "pane.send_input"({ pane_id, text = "", keys = [] }) {
      const pane = find("pane", pane_id);
      if (keys.some((key) => key.toLowerCase() !== "enter")) throw { code: "invalid_key", message: `${keys}` };
      type(pane, text, "-p");
      type(pane, "\r".repeat(keys.length));
      return { type: "ok" };
    },
    "pane.close"({ pane_id }) {
      close(find("pane", pane_id));
      return { type: "ok" };
    },
  };
  return { methods, closeAll: () => spawnSync("tmux", [...server, "kill-server"]) };
}

module.exports = { BUILD, openPanes };
