// Node's own client reads neither SSL_CERT_FILE nor, in the versions that older runners have, the proxy variables.
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { unescape } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { gunzipSync } from "node:zlib";

const attempts = 4;
const maxRedirects = 10;
const maxBytes = 128 << 20;
const maxWaitSeconds = 60;

// A Refusal is a failure that another attempt would meet again.
class Refusal extends Error {}

const hostOf = (url) => url.hostname.replace(/^\[|\]$/g, "");
const portOf = (url) => url.port || (url.protocol === "https:" ? "443" : "80");
const loginOf = (url) => `Basic ${Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`).toString("base64")}`;

// download returns the unpacked content of a gzip file. Its errors name neither a login nor a path on a host.
export async function download(url, silenceMs = 30_000) {
  if (url.protocol === "file:") return unpack(fs.readFileSync(url));
  for (let attempt = 1; ; attempt++) {
    try {
      return unpack(await get(url, silenceMs));
    } catch (error) {
      // A host with several addresses fails with a code alone.
      error.message ||= error.code;
      if (error instanceof Refusal || attempt === attempts) throw error;
      const seconds = Math.min(error.retryAfter ?? 2 ** (attempt - 1), maxWaitSeconds);
      console.log(`The download failed (${error.message}); waiting ${seconds}s`);
      await sleep(seconds * 1000);
    }
  }
}

function unpack(bytes) {
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes });
  } catch {
    throw new Error("the reply is not a packed binary");
  }
}

async function get(first, silenceMs) {
  for (let url = first, redirects = 0; redirects <= maxRedirects; redirects++) {
    const sockets = [];
    try {
      // A login goes only to its own host, and only over TLS.
      const hasLogin = first.username && url.origin === first.origin && url.protocol === "https:";
      const reply = await ask(url, hasLogin ? { authorization: loginOf(first) } : {}, (socket) => {
        sockets.push(socket);
        return socket.setTimeout(silenceMs, () => socket.destroy(new Error("the host went silent")));
      });
      if (reply.statusCode === 200) return await bodyOf(reply);
      if (![301, 302, 303, 307, 308].includes(reply.statusCode)) throw statusError("the host", reply);
      url = new URL(reply.headers.location ?? "", url);
      if (!["https:", first.protocol].includes(url.protocol)) throw new Refusal("a redirect leaves https");
    } finally {
      for (const socket of sockets.reverse()) socket.destroy();
    }
  }
  throw new Refusal("there are too many redirects");
}

async function bodyOf(reply) {
  const chunks = [];
  let size = 0;
  for await (const chunk of reply) {
    if ((size += chunk.length) > maxBytes) throw new Refusal("the reply is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function statusError(who, { statusCode, headers }) {
  const message = `${who} answered ${statusCode}`;
  if (statusCode < 500 && statusCode !== 408 && statusCode !== 429) return new Refusal(message);
  return Object.assign(new Error(message), /^\d+$/.test(headers["retry-after"]) && { retryAfter: Number(headers["retry-after"]) });
}

// ask sends one GET, and gives each socket that it opens to watch.
async function ask(url, headers, watch) {
  const proxy = proxyFor(url, process.env);
  const peer = proxy ?? url;
  const proxyHeaders = proxy?.username ? { "proxy-authorization": loginOf(proxy) } : {};
  const request = { path: url.pathname + url.search, headers: { host: url.host, "user-agent": "lock-guard", ...headers } };
  let socket = watch(net.connect(portOf(peer), hostOf(peer)));
  await new Promise((resolve, reject) => socket.on("connect", resolve).on("error", reject));
  if (peer.protocol === "https:") socket = await secure(socket, peer, watch);
  if (proxy && url.protocol === "https:") {
    const target = `${url.hostname}:${portOf(url)}`;
    const reply = await send(socket, { method: "CONNECT", path: target, headers: { host: target, ...proxyHeaders } });
    if (reply.statusCode !== 200) throw statusError("the proxy", reply);
    socket = await secure(socket, url, watch);
  } else if (proxy) {
    request.path = url.origin + request.path;
    Object.assign(request.headers, proxyHeaders);
  }
  return send(socket, request);
}

function send(socket, request) {
  return new Promise((resolve, reject) => {
    http.request({ ...request, createConnection: () => socket }).on("response", resolve).on("connect", resolve).on("error", reject).end();
  });
}

// From here on the outer socket carries the traffic, so it alone can tell a silence.
function secure(inner, url, watch) {
  const host = hostOf(url);
  const socket = watch(tls.connect({ socket: inner.setTimeout(0), host, servername: net.isIP(host) ? "" : host, ca: authorities() }));
  return new Promise((resolve, reject) => {
    socket.on("secureConnect", () => resolve(socket));
    socket.on("error", (error) => {
      reject(socket.authorizationError ? new Refusal(`the certificate is not trusted (${error.code}); for a private authority, set SSL_CERT_FILE`) : error);
    });
  });
}

// As in the binary, SSL_CERT_FILE adds to the system's authorities, and a file that cannot be read adds none.
function authorities() {
  const known = tls.getCACertificates ? [...tls.getCACertificates("default"), ...tls.getCACertificates("system")] : tls.rootCertificates;
  try {
    return [...known, fs.readFileSync(process.env.SSL_CERT_FILE)];
  } catch {
    return known;
  }
}

// proxyFor reads the variables as the binary does, except that it makes no exception for this machine.
export function proxyFor(url, env) {
  const variable = (name) => env[name] || env[name.toLowerCase()] || "";
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const entries = variable("NO_PROXY").toLowerCase().split(",");
  if (!variable(name) || entries.some((entry) => covers(entry.trim(), url))) return undefined;
  const proxy = variable(name).includes("://") ? variable(name) : `http://${variable(name)}`;
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy)) throw new Refusal(`${name} is not an http or https URL`);
  return new URL(proxy);
}

function covers(entry, url) {
  if (entry === "*") return true;
  const host = hostOf(url);
  const [, name = entry, port] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (!name || (port && port !== portOf(url))) return false;
  if (!net.isIP(host)) return /^\*?\./.test(name) ? host.endsWith(name.replace("*", "")) : `.${host}`.endsWith(`.${name}`);
  const [family, width] = net.isIPv6(host) ? ["ipv6", 128] : ["ipv4", 32];
  const [network, bits = width] = name.split("/");
  if (net.isIP(network) !== net.isIP(host) || !/^\d+$/.test(bits) || bits > width) return false;
  const range = new net.BlockList();
  range.addSubnet(network, Number(bits), family);
  return range.check(host, family);
}
