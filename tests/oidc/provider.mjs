// npm's oidc-provider, with a page that asks only for a name. Its arguments: a file of people, which is read
// anew each time, and the addresses that it may send a browser back to. It ends with its standard input.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [people, ...redirect_uris] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const HOUR = 3600;

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "deskhand",
      client_secret: "the client's secret+%",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris,
    },
  ],
  jwks: { keys: [key] },
  cookies: { keys: ["only-for-tests"] },
  claims: { profile: ["name", "preferred_username"], email: ["email"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  expiresWithSession: () => false,
  ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, RefreshToken: HOUR, Session: HOUR },
  findAccount(_, sub) {
    const person = JSON.parse(readFileSync(people, "utf8"))[sub];
    return person && { accountId: sub, claims: () => ({ sub, ...person }) };
  },
});

async function interact(request, response) {
  const { prompt, session, params } = await provider.interactionDetails(request, response);
  const name = new URL(request.url, issuer).searchParams.get("name");
  if (prompt.name === "consent") {
    const grant = new provider.Grant({ accountId: session.accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    await provider.interactionFinished(request, response, { consent: { grantId: await grant.save() } });
  } else if (name) {
    await provider.interactionFinished(request, response, { login: { accountId: name } });
  } else {
    response.setHeader("content-type", "text/html");
    response.end('<!doctype html><form><input name="name" aria-label="Who are you?"></form>');
  }
}

const standard = provider.callback();
server.on("request", (request, response) =>
  request.url.startsWith("/interaction/")
    ? interact(request, response).catch((error) => response.writeHead(400).end(String(error)))
    : standard(request, response),
);
process.stdin.on("end", () => process.exit()).resume();
console.log(`ready ${issuer}`);
