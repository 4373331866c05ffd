// Runs this release's binary as the action. release.json holds its digests, and only a release's commit has that file.
import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

// These are the binary's exit codes for a wrong setting and for a run that could not finish.
const usage = 2;
const unfinished = 3;

const env = process.env;
const isWindows = process.platform === "win32";
const platform = `${isWindows ? "windows" : process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

function fail(code, message) {
  fs.writeSync(1, `::error title=lock-guard::${message.replace(/[%\r\n]/g, encodeURIComponent)}\n`);
  process.exit(code);
}

function readRelease() {
  const file = new URL("release.json", import.meta.url);
  if (!fs.existsSync(file)) {
    fail(usage, "This commit of lock-guard is not a release, so it has no binary. Name a release, such as @v1, or use the container action, which builds any commit.");
  }
  const { version, url, sha256: digests } = JSON.parse(fs.readFileSync(file, "utf8"));
  if (!digests[platform]) {
    fail(usage, `lock-guard ${version} has no binary for ${platform}, only for ${Object.keys(digests).join(", ")}.`);
  }
  return { version, url, digest: digests[platform] };
}

function isIntact(file, digest) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return sha256(fs.readFileSync(file)) === digest;
  } catch {
    return false;
  }
}

async function fetchBinary({ version, url, digest }) {
  const base = env.LOCK_GUARD_DOWNLOAD_URL || url;
  if (!/^(https?|file):\/\//i.test(base) || !URL.canParse(base)) {
    fail(usage, "LOCK_GUARD_DOWNLOAD_URL must be an https, http or file URL.");
  }
  const name = `${version}/lock-guard_${version.slice(1)}_${platform}.gz`;
  const address = new URL(base);
  address.pathname = `${address.pathname.replace(/\/+$/, "")}/${name}`;
  // A login, a path or a query may hold a token.
  const what = `${name} from ${address.host || "a folder"}`;
  console.log(`Downloading ${what}`);
  const { download } = await import("./download.mjs");
  const binary = await download(address).catch((error) =>
    fail(unfinished, `Cannot download ${what}: ${error.message}. LOCK_GUARD_DOWNLOAD_URL can name another address.`),
  );
  if (sha256(binary) !== digest) {
    fail(unfinished, `${what} was not run: it unpacks to the SHA-256 ${sha256(binary)}, and the release has ${digest}.`);
  }
  return binary;
}

// Jobs may share the cache, so a file gets its name only when it is whole.
function store(file, binary) {
  const part = `${file}.${randomUUID()}`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(part, binary, { mode: 0o755 });
    fs.renameSync(part, file);
  } finally {
    fs.rmSync(part, { force: true });
  }
}

// The digest is in the path, so that a fork's release of the same version cannot replace a file that was just verified.
async function install(release) {
  const places = [env.RUNNER_TOOL_CACHE, env.RUNNER_TEMP]
    .filter(Boolean)
    .map((top) => path.resolve(top, "lock-guard-native", release.version, release.digest, isWindows ? "lock-guard.exe" : "lock-guard"));
  const cached = places.find((file) => isIntact(file, release.digest));
  if (cached) return cached;
  const binary = await fetchBinary(release);
  let cause = "neither is set";
  for (const file of places) {
    try {
      store(file, binary);
      return file;
    } catch (error) {
      cause = error.message;
    }
  }
  fail(unfinished, `Cannot keep the binary in RUNNER_TOOL_CACHE or RUNNER_TEMP: ${cause}.`);
}

function run(file) {
  // Windows sends Ctrl+C to the whole console, and there kill would end the binary before it reports.
  for (const signal of isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => isWindows || child.kill(signal));
  }
  const child = spawn(file, ["action"], { stdio: "inherit" });
  child.on("error", (error) => fail(unfinished, `Cannot start the binary: ${error.message}.`));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + os.constants.signals[signal]));
}

run(await install(readRelease()));
